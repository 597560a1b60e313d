import * as z from 'zod/mini';
import { agentSchema } from '../chain-schema.ts';
import { listOf, momentSchema, textOrNull } from '../fields.ts';

/**
 * `transient` is the short pause after a temporary error, and `failing` only lowers an agent's rank.
 * `auth`, `credits`, `model` and `missing` need the user.
 */
export const blockReasonSchema = z.enum([
  'limit',
  'reserve',
  'transient',
  'failing',
  'auth',
  'credits',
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
  /** For each agent since it last worked: errors in a row, and blocks in a row. */
  strikes: z.record(z.string(), z.number()),
  relapses: z.record(z.string(), z.number()),
  refreshedAt: momentSchema,
});
/** What all roles know about which agents can work. The workflow owns it. */
export type Board = z.infer<typeof boardSchema>;

/** What one try showed about its agent. It holds no text, so it may enter the workflow's history. */
export const observationSchema = z.object({
  agent: agentSchema,
  at: momentSchema,
  /** `null`: unknown, as when a reboot interrupted the try. */
  sign: z.nullable(z.enum(['worked', ...blockReasonSchema.options])),
  scope: blockSchema.shape.scope,
  resetsAt: z.nullable(momentSchema),
  usage: listOf(usageWindowSchema),
});
export type Observation = z.infer<typeof observationSchema>;

/** An empty board that ignores observations before `at`. */
export function clearedBoard(at: number): Board {
  return { blocks: [], usage: [], strikes: {}, relapses: {}, refreshedAt: at };
}
