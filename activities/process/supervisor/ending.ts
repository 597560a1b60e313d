import { messageOf } from '../../../core/errors.ts';
import { type Failure, type Outcome, outgrewMemory } from '../../../core/outcome.ts';
import { CUT_SHORT, END_SIGNAL, failedOutcome } from '../turn.ts';

/**
 * Why a turn is over. `done`: the agent exited, or answered and did not exit. `mustEnd`: its reducer said so.
 * `cutShort`: `endTurn` said so. `abandoned`: the machine is shutting down, or the folder was deleted.
 */
export type Ending = { kind: 'done' | 'mustEnd' | 'cutShort' | 'abandoned' } | { kind: 'failed'; failure: Failure };

/** Combines the outcome that the output showed with the reason why the turn ended. */
export function outcomeOf(ending: Ending, reduced: Outcome | undefined): Outcome {
  // Whatever it printed as it was killed is not why it ended.
  if (ending.kind === 'failed' && outgrewMemory(ending.failure)) return failedOutcome(ending.failure, reduced);
  if (reduced && (ending.kind === 'done' || ending.kind === 'mustEnd' || blocksHarness(reduced))) return reduced;
  return failedOutcome(ending.kind === 'failed' ? ending.failure : CUT_SHORT, reduced);
}

/** A CLI that hangs after hitting a limit is reported as limited, not as timed out. */
function blocksHarness({ kind }: Outcome): boolean {
  return kind === 'limit' || kind === 'auth' || kind === 'credits';
}

/** The first thing that ends the turn from outside. */
export interface Interruption {
  ending: Promise<Ending>;
  /** Also true when the signal came just after the agent died of the same shutdown. */
  shuttingDown(): boolean;
}

/** Catches what would otherwise kill the supervisor and leave its agent running: signals, and its own bugs. */
export function listenForInterruption(): Interruption {
  let shuttingDown = false;
  const ending = new Promise<Ending>((resolve) => {
    process.on(END_SIGNAL, () => resolve({ kind: 'cutShort' }));
    process.on('uncaughtException', (error) => resolve(supervisorFailure(error)));
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
      process.on(signal, () => {
        shuttingDown = true;
        resolve({ kind: 'abandoned' });
      });
    }
  });
  return { ending, shuttingDown: () => shuttingDown };
}

export function supervisorFailure(error: unknown): Ending {
  const detail = `The turn's supervisor failed: ${messageOf(error)}`;
  return { kind: 'failed', failure: { kind: 'error', cause: 'other', detail } };
}
