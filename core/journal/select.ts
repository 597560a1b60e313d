import type { Role } from '../chain.ts';
import { needsUser } from '../limits/block.ts';
import type { IterationView, RunView, TurnView } from './view.ts';

export type RunStatus = 'running' | 'waiting' | 'paused' | 'interrupted' | 'stopped';

/** `served`: a host is running. */
export function statusOf(view: RunView, served: boolean): RunStatus {
  if (view.stopped) return 'stopped';
  if (!served) return 'interrupted';
  if (view.pause === 'paused') return 'paused';
  return view.waiting || view.userFlow?.stuck ? 'waiting' : 'running';
}

export function iterationOf(view: RunView, n: number): IterationView | undefined {
  return view.iterations.findLast((iteration) => iteration.n === n);
}

/** The iteration that has started and not ended. */
export function currentIteration(view: RunView): IterationView | undefined {
  const last = view.iterations.at(-1);
  return last?.endedAt === null ? last : undefined;
}

/** The number of the last iteration that has ended. */
export function lastEndedNumber(view: RunView): number {
  return view.iterations.findLast(({ endedAt }) => endedAt !== null)?.n ?? (view.iterations[0]?.n ?? 1) - 1;
}

/** Iterations whose work is in the tree, and that no critic has passed. */
export function heldIterations(view: RunView): IterationView[] {
  return view.iterations.filter(({ outcome }) => outcome === 'held');
}

export function lastTurn(iteration: IterationView | undefined, role: Role): TurnView | undefined {
  return iteration?.turns.findLast((turn) => turn.role === role);
}

/** Active blocks. One that needs the user shows until the agent works again. */
export function shownBlocks(view: RunView, now: number): RunView['blocks'] {
  return view.blocks
    .filter((block) => block.retryAt > now || needsUser(block))
    .sort((a, b) => Number(needsUser(b)) - Number(needsUser(a)));
}

/** Whether a pool's worker has yet to push this iteration, so that it is only in that worker's clone. */
export function isUnpushed({ push }: RunView, { n }: IterationView): boolean {
  return push !== undefined && n > push.through;
}
