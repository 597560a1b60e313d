import * as z from 'zod';
import { count } from '../fields.ts';
import { type Block, boardSchema, type Observation } from '../limits/board.ts';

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

/** A call that found no agent free. The host alone chooses, by its own clock, so it also says what comes next. */
export interface Exhausted extends CallReport {
  /** Absent in the histories of 0.1.0, whose workflow chose for itself. */
  next?: { kind: 'stand_in' } | { kind: 'wait'; block: Block; ms: number };
}
