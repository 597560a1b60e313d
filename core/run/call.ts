import * as z from 'zod';
import { count } from '../fields.ts';
import { type Block, type Board, boardSchema, type Observation } from '../limits/board.ts';

/** The workflow's input to an agent call. The host builds the prompt from its disk. */
export const callSchema = z.object({
  iteration: count,
  call: count,
  board: boardSchema,
  /** The entry of the chain to begin at. */
  prefer: count,
  /** Overrides the entry's effort, if its harness supports it. */
  effort: z.string().nullable(),
});
export type Call = z.infer<typeof callSchema>;

/** A call's usage and observations, returned on success and with an exhausted chain. */
export interface CallReport {
  observations: Observation[];
  /** The board after them. Absent in the histories of 0.1.0, whose workflow kept the board itself. */
  board?: Board;
  outputTokens: number;
  requests: number;
  costUsd: number;
  /** For a backlog's task: what all the tasks have cost, which is what `max_cost_usd` counts. */
  totalCostUsd?: number;
  /** Only the actor's: its iteration has left its work to a job, and the loop must now wait for one. */
  forJob?: boolean;
  awaitsJob?: boolean;
}

/** A call in which an agent ran, successfully or not. */
export interface TurnReport extends CallReport {
  ending: 'ok' | 'timeout' | 'error';
  /** It produced no message. */
  silent: boolean;
}

/** A call that found no agent free. The host alone chooses, by its own clock, so it also says what comes next. */
export interface Exhausted extends CallReport {
  /** Absent in the histories of 0.1.0, whose workflow chose for itself. */
  next?: { kind: 'stand_in' } | { kind: 'wait'; block: Block; ms: number };
}
