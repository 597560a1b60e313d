import type { Failure, Outcome } from '../../../core/outcome.ts';
import { CUT_SHORT, failedOutcome } from '../failure.ts';

/**
 * Why a turn is over. `done`: the agent exited, or answered and lingered. `mustEnd`: its reducer said so.
 * `cutShort`: `endTurn` said so. `abandoned`: the machine is shutting down, or the folder was deleted.
 */
export type Ending = { kind: 'done' | 'mustEnd' | 'cutShort' | 'abandoned' } | { kind: 'failed'; failure: Failure };

/** Weighs what the stream showed against why the turn was ended. */
export function outcomeOf(ending: Ending, reduced: Outcome | undefined): Outcome {
  if (reduced && (ending.kind === 'done' || ending.kind === 'mustEnd' || blocksHarness(reduced))) return reduced;
  return failedOutcome(ending.kind === 'failed' ? ending.failure : CUT_SHORT, reduced);
}

/** A CLI that hangs after meeting a limit has met a limit. */
function blocksHarness({ kind }: Outcome): boolean {
  return kind === 'limit' || kind === 'auth' || kind === 'credits';
}
