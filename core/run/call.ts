import * as z from 'zod';
import { boardSchema, type Observation } from '../limits/board.ts';

export const count = z.number().int().nonnegative();

/** What the workflow says of any agent call. The prompt is made on the host, from the host's disk. */
export const callSchema = z.object({
  iteration: count,
  call: count,
  board: boardSchema,
  /** The entry of the chain to begin at. */
  prefer: count,
  /** Replaces the entry's effort, where its harness has that rung. */
  effort: z.string().nullable(),
});
export type Call = z.infer<typeof callSchema>;

/** What a call's tries spent and showed. It comes back with success, and with an exhausted chain. */
export interface CallReport {
  observations: Observation[];
  outputTokens: number;
  requests: number;
  costUsd: number;
}

/** A call in which an agent had its turn, well or badly. */
export interface TurnReport extends CallReport {
  ending: 'ok' | 'timeout' | 'error';
  /** It ended without a word. */
  silent: boolean;
}
