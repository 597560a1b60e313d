import { ITERATION_OUTCOMES } from '../../loop/iteration-outcome.ts';
import { pendingOf } from '../../loop/pending.ts';
import type { Verdict } from '../../loop/verdict.ts';
import { BACKLOG, THREE_ROLES } from '../../run/flow.ts';
import { plural } from '../../text.ts';
import type { IterationView, RunView } from '../view.ts';
import { deletedBranch } from './deleted-branch.ts';

/** Other flows have one agent: rounds, with no verdict, record or criteria. */
export function isThreeRoles({ flow }: Pick<RunView, 'flow'>): boolean {
  return flow === THREE_ROLES;
}

export function iterationWord(run: Pick<RunView, 'flow'>): string {
  return isThreeRoles(run) || run.flow === BACKLOG ? 'iteration' : 'round';
}

/** What a stop or a pause waits for. Follows "after". */
export function workInFlight(view: RunView): string {
  if (view.backlog) return 'the iterations in flight';
  return view.userFlow ? 'the call in flight' : `this ${iterationWord(view)}`;
}

/** Oldest first. */
export function endedIterations(view: RunView): IterationView[] {
  return view.iterations.filter(({ endedAt }) => endedAt !== null);
}

/** The verdict that counted: the critic's, unless the evidence overruled it. */
export function verdictOf({ ruled, critic }: IterationView): Verdict | null {
  return ruled?.verdict ?? critic?.verdict ?? null;
}

/** The main reason for a ruling: the loop's first finding, or else the critic's reason. */
export function mainReason({ ruled, critic }: IterationView): string {
  if (ruled?.verdict === 'revise' && critic?.verdict === 'revise' && critic.reason) return critic.reason;
  return ruled?.reasons[0] ?? critic?.reason ?? '';
}

/** `5 iterations`, or `5 rounds`. Those that a snapshot leaves out are counted. */
export function iterationCount(view: RunView): string {
  return plural(view.omitted + endedIterations(view).length, iterationWord(view));
}

/** `5 iterations: 4 kept, 1 reverted`. */
export function iterationTally(view: RunView): string {
  const ended = endedIterations(view);
  const parts = ITERATION_OUTCOMES.flatMap((outcome) => {
    const count = ended.filter((iteration) => iteration.outcome === outcome).length;
    return count > 0 ? [`${count} ${outcome}`] : [];
  });
  if (parts.length === 0) return iterationCount(view);
  const deleted = deletedBranch(view)?.n;
  const gone = deleted ? ` (the branch was deleted after ${iterationWord(view)} ${deleted})` : '';
  return `${iterationCount(view)}${view.omitted > 0 ? `; of the last ${ended.length}` : ''}: ${parts.join(', ')}${gone}`;
}

/** `2 of 4 criteria met`, or `null` for a run that has none. */
export function criteriaTally({ criteria }: RunView): string | null {
  if (criteria.length === 0) return null;
  return `${criteria.filter(({ met }) => met).length} of ${plural(criteria.length, 'criterion', 'criteria')} met`;
}

/** Why work is held, to follow "It is on the branch, and". */
export function whyHeld(view: RunView): string {
  const pending = pendingOf(view);
  if (pending?.turnsLeft) return 'the critic has asked for a fix';
  return pending ? 'a check fails both with it and without it' : 'no critic has passed it';
}
