import * as z from 'zod/mini';
import { count } from '../fields.ts';

export const idSchema = z.string().check(z.maxLength(200));

/** A fact that the loop established itself, as ids and numbers. `describeFinding` gives the text. */
export const findingSchema = z.union([
  z.object({ kind: z.enum(['check_broken', 'inconclusive']), check: idSchema }),
  z.object({
    kind: z.enum(['metric_worse', 'metric_flat']),
    value: z.number(),
    best: z.number(),
    margin: z.nullable(z.number()),
  }),
  z.object({ kind: z.enum(['old_tree', 'rejected_patch']), iteration: count }),
  z.object({ kind: z.enum(['no_product', 'no_frontier', 'last_try', 'shelved']), count }),
  // `count` is the turns that are left for the fix.
  z.object({ kind: z.literal('revising'), count }),
  z.object({ kind: z.literal('fix_due'), count }),
  z.object({ kind: z.enum(['criteria_open', 'held_open']), criteria: z.array(idSchema) }),
  z.object({ kind: z.enum(['unmended', 'unfixed', 'markers_left', 'merge_unreviewed']) }),
]);
export type Finding = z.infer<typeof findingSchema>;

export function found(findings: Finding[], ...kinds: Finding['kind'][]): boolean {
  return findings.some(({ kind }) => kinds.includes(kind));
}

/** Whether the change cannot be kept as it is, whatever the critic says. */
export function forcesReject({ kind }: Finding): boolean {
  return kind === 'check_broken' || kind === 'metric_worse' || kind === 'metric_flat' || kind === 'markers_left';
}

/** Whether the work in the tree waits for a fix or for a check that can tell. It proves nothing until then. */
export function isInDoubt(findings: Finding[]): boolean {
  return found(findings, 'revising', 'inconclusive');
}

export function indicatesLooping({ kind }: Finding): boolean {
  return kind === 'old_tree' || kind === 'rejected_patch' || kind === 'no_product' || kind === 'no_frontier';
}
