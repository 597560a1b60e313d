import * as z from 'zod';
import type { Agent } from '../chain.ts';
import type { UsageWindow } from '../outcome.ts';
import { momentSchema } from '../run/moment.ts';

/**
 * `transient` is the short pause after a passing error, and `failing` only lowers an agent's rank.
 * `auth`, `credits`, `model` and `missing` need a person.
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

const block = z.object({
  harness: z.string(),
  account: z.string(),
  scope: z.enum(['account', 'model']),
  model: z.string().nullable(),
  reason: blockReasonSchema,
  since: momentSchema,
  /** The reset as the harness stated it. */
  until: momentSchema.nullable(),
  retryAt: momentSchema,
});
export type Block = z.infer<typeof block>;

const reading = z.object({
  harness: z.string(),
  account: z.string(),
  window: z.string(),
  minutes: z.number(),
  fraction: z.number(),
  resetsAt: momentSchema.nullable(),
  at: momentSchema,
});
/** The latest that a harness said of one usage window. */
export type UsageReading = z.infer<typeof reading>;

export const boardSchema = z.object({
  blocks: z.array(block),
  usage: z.array(reading),
  /** For each agent since it last worked: errors in a row, and blocks in a row. */
  strikes: z.record(z.string(), z.number()),
  relapses: z.record(z.string(), z.number()),
  refreshedAt: momentSchema,
});
/** What all roles know about which agents can work. The workflow owns it. */
export type Board = z.infer<typeof boardSchema>;

/** What one try showed about its agent. It holds no text, so it may enter the workflow's history. */
export interface Observation {
  agent: Agent;
  at: number;
  /** `null` says nothing either way, as when a reboot cut the try off. */
  sign: 'worked' | Exclude<BlockReason, 'reserve'> | null;
  scope: Block['scope'];
  resetsAt: number | null;
  usage: UsageWindow[];
}

/** A board that knows nothing, and ignores whatever was observed before `at`. */
export function clearedBoard(at: number): Board {
  return { blocks: [], usage: [], strikes: {}, relapses: {}, refreshedAt: at };
}
