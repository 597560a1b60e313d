import * as z from 'zod/mini';
import { count } from '../fields.ts';

export const idSchema = z.string().check(z.maxLength(200));

/** A fact that the loop established itself, as ids and numbers. `describeFinding` gives the text. */
export const findingSchema = z.union([
  z.object({ kind: z.literal('check_broken'), check: idSchema }),
  z.object({ kind: z.enum(['metric_worse', 'metric_flat']), value: z.number(), best: z.number(), margin: z.number() }),
  z.object({ kind: z.enum(['old_tree', 'rejected_patch']), iteration: count }),
  z.object({ kind: z.enum(['no_product', 'no_frontier', 'last_try', 'shelved']), count }),
  z.object({ kind: z.literal('criteria_open'), criteria: z.array(idSchema) }),
  z.object({ kind: z.literal('unmended') }),
]);
export type Finding = z.infer<typeof findingSchema>;

/** Whether it rejects the change, whatever the critic says. */
export function forcesReject({ kind }: Finding): boolean {
  return kind === 'check_broken' || kind === 'metric_worse' || kind === 'metric_flat';
}

export function indicatesLooping({ kind }: Finding): boolean {
  return kind === 'old_tree' || kind === 'rejected_patch' || kind === 'no_product' || kind === 'no_frontier';
}
