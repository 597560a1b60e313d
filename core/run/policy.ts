import * as z from 'zod/mini';
import { agentSchema, perRole } from '../chain-schema.ts';
import { storedCounts, storedLimits, storedLoop, storedMetric } from '../config/stored.ts';
import { momentSchema, numberOrNull } from '../fields.ts';

export const deadlineSchema = z._default(
  z.nullable(z.object({ at: momentSchema, reason: z.enum(['after', 'until']) })),
  null,
);

/** The stop conditions, with `after` and `until` resolved to the earlier moment. */
export const stopsSchema = z.object({
  ...storedCounts,
  deadline: deadlineSchema,
  /** The output tokens that a one-agent loop may spend, over all its launches. */
  budget: z.optional(z.number()),
});
export type Stops = z.infer<typeof stopsSchema>;

/** The settings that a workflow decides by. Commands, arguments and paths stay on the host's disk. */
export const policySchema = z.object({
  /** A role that the rules play has an empty chain. */
  chains: perRole(z.array(agentSchema)),
  /** The efforts of the actor's first harness, from least to most. */
  efforts: z.readonly(z.array(z.string())),
  stops: stopsSchema,
  limits: storedLimits,
  loop: z.object(storedLoop),
  metric: z.nullable(z.object(storedMetric)),
  idleInterval: z.number(),
  revertOnReject: z.boolean(),
  /** How long "done" waits for CI. `null`: the run keeps no pull request. */
  ciWait: numberOrNull,
});
export type Policy = z.infer<typeof policySchema>;
