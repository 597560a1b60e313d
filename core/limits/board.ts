import * as z from 'zod/mini';
import { ROLES } from '../chain.ts';
import { agentSchema } from '../chain-schema.ts';
import { listOf, momentSchema, textOrNull } from '../fields.ts';

/**
 * `transient`: the provider is throttling or overloaded. `failing`: one role's turns fail, or its answers cannot be
 * used. `missing`: the program cannot be started. `overage`: the account is billing for extra usage.
 */
export const blockReasonSchema = z.enum([
  'limit',
  'reserve',
  'transient',
  'network',
  'failing',
  'auth',
  'credits',
  'overage',
  'model',
  'missing',
]);
export type BlockReason = z.infer<typeof blockReasonSchema>;

export const blockSchema = z.object({
  harness: z.string(),
  account: z.string(),
  scope: z.enum(['account', 'model']),
  model: textOrNull,
  reason: blockReasonSchema,
  /** The one role that a `failing` block holds for. */
  role: z.optional(z.enum(ROLES)),
  /** How many tries in a row have failed. */
  count: z._default(z.number(), 1),
  since: momentSchema,
  /** The reset as the harness stated it. */
  until: z.nullable(momentSchema),
  retryAt: momentSchema,
});
export type Block = z.infer<typeof blockSchema>;

/** Usage of one subscription window. All times in `core/` are milliseconds since the epoch. */
const usageWindowSchema = z.object({
  /** `5h`, `weekly`, or another span such as `30d`. */
  window: z.string(),
  minutes: z.number(),
  fraction: z.number(),
  resetsAt: z.nullable(momentSchema),
});

/** The latest reading of one usage window. */
export const usageReadingSchema = z.extend(usageWindowSchema, {
  harness: z.string(),
  account: z.string(),
  at: momentSchema,
});

export const boardSchema = z.object({
  blocks: z.array(blockSchema),
  usage: z.array(usageReadingSchema),
  /** Only for workflows that 0.1.0 began. */
  strikes: z.record(z.string(), z.number()),
  relapses: z.record(z.string(), z.number()),
  refreshedAt: momentSchema,
});
/** What all roles know about which agents can work. The host updates it, and the workflow carries it from call to call. */
export type Board = z.infer<typeof boardSchema>;

/** What one try showed about its agent. It holds no text, so it may enter the workflow's history. */
export const observationSchema = z.object({
  agent: agentSchema,
  role: z.optional(z.enum(ROLES)),
  /** The try was billed as extra usage, which is not allowed, and no reset will end that. */
  overage: z.optional(z.boolean()),
  at: momentSchema,
  /** `null`: unknown, as when a reboot interrupted the try. */
  sign: z.nullable(z.enum(['worked', ...blockReasonSchema.options])),
  scope: blockSchema.shape.scope,
  resetsAt: z.nullable(momentSchema),
  usage: listOf(usageWindowSchema),
});
export type Observation = z.infer<typeof observationSchema>;

/** An empty board, as a refresh at `at` leaves it. */
export function clearedBoard(at: number): Board {
  return { blocks: [], usage: [], strikes: {}, relapses: {}, refreshedAt: at };
}

/** The board that the host returned from a call, less its blocks if the user has refreshed the run meanwhile. */
export function adoptBoard(current: Board, returned: Board): Board {
  return current.refreshedAt === returned.refreshedAt ? returned : { ...current, usage: returned.usage };
}
