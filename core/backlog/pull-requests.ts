// The pull requests of a backlog's tasks: which tasks have one, what each goes into, and what the backlog waits for.

import type { IterationView, RunView } from '../journal/view.ts';
import { MAX_SENT_BACK } from './queue.ts';
import { hasArrived, type TaskView } from './state.ts';

/** A task that has changed the backlog's branch. It arrives again after an undo, or after mending its pull request. */
export interface Arrived {
  task: TaskView;
  /** The backlog's iterations that brought its work in, also those that were undone. */
  changes: IterationView[];
  /** Its latest iteration, whatever came of that. */
  last: number;
}

/** By id, in the order of their first arrivals. So a task comes after all that it can build on. */
export type Arrivals = Map<string, Arrived>;

/** The last tasks wait out a forge that is down for this many polls. */
const OUTAGE_POLLS = 5;

export function arrivalsOf(view: RunView): Arrivals {
  const byId = tasksById(view);
  const arrivals: Arrivals = new Map();
  for (const iteration of view.iterations) {
    const task = iteration.endedAt === null ? undefined : byId.get(iteration.task ?? '');
    const earlier = (task && arrivals.get(task.id)?.changes) ?? [];
    const changes = iteration.work ? [...earlier, iteration] : earlier;
    if (task && changes.length > 0) arrivals.set(task.id, { task, changes, last: iteration.n });
  }
  return arrivals;
}

export function keptChanges({ changes }: Arrived): IterationView[] {
  return changes.filter(({ outcome }) => outcome === 'kept');
}

/** The tasks that this one comes after, and those that its change was found to need. */
export function buildsOn({ after, pullRequest }: TaskView): string[] {
  return [...after, ...(pullRequest?.buildsOn ?? [])];
}

/** These tasks and all that they build on. It goes no further than a task for which `isEnd` holds. */
export function withAllBelow(tasks: Map<string, TaskView>, ids: string[], isEnd = (_: TaskView) => false): TaskView[] {
  const found = new Set(ids.flatMap((id) => tasks.get(id) ?? []));
  for (const task of found)
    for (const below of isEnd(task) ? [] : buildsOn(task).flatMap((id) => tasks.get(id) ?? [])) found.add(below);
  return [...found];
}

/**
 * The unmerged tasks on whose branches a change goes that builds on `ids`. One that is merged, or changed nothing, stands
 * for those that it builds on. One that another's branch holds already is left out.
 */
export function basesOf(tasks: Map<string, TaskView>, ids: string[]): TaskView[] {
  const isUnmerged = ({ pullRequest: pull }: TaskView): boolean =>
    pull !== null && pull.state !== 'merged' && (pull.head !== null || pull.problem !== null);
  const nearest = withAllBelow(tasks, ids, isUnmerged).filter(isUnmerged);
  const held = new Set(nearest.length > 1 ? withAllBelow(tasks, nearest.flatMap(buildsOn)) : []);
  return nearest.filter((task) => !held.has(task));
}

export function tasksById({ tasks }: RunView): Map<string, TaskView> {
  return new Map(tasks.map((task) => [task.id, task]));
}

/** The pull request has been looked at in this launch, since the task last arrived. */
function isUpToDate(view: RunView, { task: { pullRequest: pull }, last }: Arrived): boolean {
  return pull?.launch === view.launch && pull.arrival === last;
}

/** Whether one that an earlier launch left open has yet to be looked at in this one. */
export function hasUnreadPullRequests(view: RunView): boolean {
  const isUnread = ({ task: { pullRequest: pull } }: Arrived): boolean =>
    pull?.state === 'open' && pull.launch !== view.launch;
  return Boolean(view.keepsPullRequest) && [...arrivalsOf(view).values()].some(isUnread);
}

/** Whether a backlog with no task left must go on: to push, for CI, or for a forge that may be back soon. */
export function awaitsPullRequests(view: RunView, git: { ci_wait: number; ci_poll: number }, now: number): boolean {
  if (!view.keepsPullRequest) return false;
  const patience = {
    limited: git.ci_wait,
    down: Math.min(git.ci_wait, OUTAGE_POLLS * git.ci_poll),
    blocked: 0,
    manual: 0,
  };
  return [...arrivalsOf(view).values()].some((arrived) => {
    const pull = arrived.task.pullRequest;
    if (hasEnded(arrived)) return false;
    if (!pull || !isUpToDate(view, arrived)) return true;
    if (pull.problem) return now < pull.problem.since + patience[pull.problem.kind];
    return pull.state === 'open' && pull.ci === 'pending' && now < pull.headSince + git.ci_wait;
  });
}

/** Its pull request is merged or closed, and it has not arrived since. */
export function hasEnded({ task: { pullRequest: pull }, last }: Arrived): boolean {
  return (pull?.state === 'merged' || pull?.state === 'closed') && pull.arrival === last && !pull.problem;
}

/** Whether a launch would have a pull request to open or to read. */
export function hasPullRequestsLeft(view: RunView): boolean {
  return [...arrivalsOf(view).values()].some((arrived) => {
    const pull = arrived.task.pullRequest;
    return !hasEnded(arrived) && (pull?.arrival !== arrived.last || pull.head !== null || pull.problem !== null);
  });
}

/** A task that is done, and whose pull request has work for its actor. A failure that it may have inherited waits. */
export function nextToReopen(view: RunView): TaskView | undefined {
  if (!view.keepsPullRequest) return undefined;
  const isUnproven = ({ pullRequest: pull }: TaskView): boolean => pull?.ci === 'failed' || pull?.ci === 'pending';
  return view.tasks.find((task) => {
    const pull = task.pullRequest;
    if (!pull?.unread || !hasArrived(task) || task.sentBack >= MAX_SENT_BACK) return false;
    if (pull.launch !== view.launch || pull.arrival !== task.n) return false;
    return pull.unread === 'comment' || !basesOf(tasksById(view), buildsOn(task)).some(isUnproven);
  });
}
