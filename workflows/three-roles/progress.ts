// What one iteration leaves for the next. Nothing here is async, since another `await` would break the replay of 0.1.0.

import { advanceLoop, delayAfter, streaksAfter } from '../../core/loop/advance.ts';
import type { LoopState } from '../../core/loop/loop-state.ts';
import type { IterationStart } from '../../core/steps.ts';
import { type Run, update } from '../run/run.ts';
import { finishIteration } from '../run/run-loop.ts';
import { hasUnreadFeedback } from './pull-request.ts';

/** Steering or a new charter ends the streaks. Returns whether the last iteration was an accepted "done". */
export function takeUpRedirection(run: Run): boolean {
  const { doneStreak, redirected } = run.state;
  if (redirected) update(run, { redirected: false, doneStreak: 0, stuckStreak: 0 });
  return doneStreak > 0;
}

/** Counts the iteration, and returns the pause before the next. There is none when the user has had their say. */
export function advance(
  run: Run<LoopState>,
  closed: Parameters<typeof advanceLoop>[1],
  { exhaustion }: IterationStart,
): ReturnType<typeof delayAfter> | null {
  const memory = advanceLoop(run.state.memory, closed, run.policy);
  update(run, { memory, ...streaksAfter(run.state, closed.ruling) });
  finishIteration(run, closed.iteration);
  return run.state.redirected || hasUnreadFeedback(run) ? null : delayAfter(memory, closed, exhaustion, run.policy);
}
