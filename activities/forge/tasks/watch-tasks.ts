// Keeps the pull requests of a backlog's tasks up to date beside the work, one request at a time.

import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Arrived, arrivalsOf, hasEnded, nextToReopen, tasksById } from '../../../core/backlog/pull-requests.ts';
import type { TaskView } from '../../../core/backlog/state.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { noteTask } from '../../store/backlog.ts';
import { isHalted } from '../../store/halt.ts';
import { viewOf } from '../../store/journal.ts';
import { type Launch, readLaunch } from '../../store/launch.ts';
import { LAST_REQUEST_MS, MAX_BACKOFF, TICK_MS } from '../watch.ts';
import { type LookOptions, updateTask, workOf } from './update-task.ts';

/** A task's last look. `state` is all that it went by, so another value calls for a look at once. */
interface Look {
  state: string;
  at: number;
  /** Looks in a row that met a problem. */
  failures: number;
}

/** By launch. A new worker has none, and looks at each task at once. */
const watches = new Map<string, { looks: Map<string, Look>; looking: Promise<void> | null }>();

/** A look takes about six requests, and GitHub allows 5,000 an hour. Beyond this many, pull requests take turns. */
const LOOKS_PER_POLL = 5;

/** It never returns, so it adds nothing to the history. */
export async function watchTaskPullRequests(backlog: Launch, _input: unknown, signal: AbortSignal): Promise<null> {
  const watch = watchOf(backlog);
  const aborted = once(signal, 'abort');
  for (let settled: RunView | undefined; ; ) {
    // A look that has begun runs to its end, so that a new execution of the workflow does not start the checks again.
    await Promise.race([watch.looking, aborted]);
    signal.throwIfAborted();
    if (watch.looking) continue;
    const view = viewOf(backlog);
    const isOn = view.keepsPullRequest && !view.stopped && view.launch === backlog.id && !isHalted(backlog);
    const changed = isOn && view !== settled && nextChanged(view, watch.looks);
    if (!changed) settled = view;
    const next = changed || (isOn && nextToPoll(backlog, view, watch.looks));
    if (next) watch.looking = look(backlog, next, {}).finally(() => Object.assign(watch, { looking: null }));
    else await sleep(TICK_MS, undefined, { signal });
  }
}

/** Pushes what has not been pushed. Nothing that goes wrong here keeps the backlog from stopping. */
export async function finishTaskPullRequests(backlog: Launch): Promise<void> {
  const { looks, looking } = watchOf(backlog);
  try {
    await looking;
    for (;;) {
      const next = nextChanged(viewOf(backlog), looks);
      if (!next) break;
      await look(backlog, next, { timeout: LAST_REQUEST_MS, isLast: true });
      // Each of the others would wait as long for an answer.
      if (tasksById(viewOf(backlog)).get(next.task.id)?.pullRequest?.problem?.kind === 'down') break;
    }
  } catch {
    // The journal could not be written. The stopped backlog says whose work was not pushed.
  }
  watches.delete(keyOf(backlog));
}

/** Queues each task again whose pull request has failed in CI, or has a comment for it. */
export function reopenTasks(backlog: Launch): void {
  for (let task = nextToReopen(viewOf(backlog)); task; task = nextToReopen(viewOf(backlog))) {
    const reason =
      task.pullRequest?.unread === 'job' ? 'CI has failed on its pull request.' : 'Its pull request has a comment.';
    noteTask(backlog, task.id, { state: 'queued', n: null, endedAt: null, sentBack: task.sentBack + 1, reason });
  }
}

function keyOf({ runId, id }: Launch): string {
  return `${runId}/${id}`;
}

function watchOf(backlog: Launch): NonNullable<ReturnType<typeof watches.get>> {
  const watch = watches.get(keyOf(backlog)) ?? { looks: new Map(), looking: null };
  watches.set(keyOf(backlog), watch);
  return watch;
}

async function look(backlog: Launch, arrived: Arrived, options: LookOptions): Promise<void> {
  const { looks } = watchOf(backlog);
  const { id } = arrived.task;
  const before = viewOf(backlog);
  await updateTask(Object.assign(backlog, readLaunch(backlog.runId)), id, options);
  const tasks = tasksById(viewOf(backlog));
  const failures = tasks.get(id)?.pullRequest?.problem ? (looks.get(id)?.failures ?? 0) + 1 : 0;
  looks.set(id, { state: stateOf(before, arrived, tasks), at: Date.now(), failures });
}

function stateOf({ refreshedAt, appliedAt }: RunView, arrived: Arrived, tasks: Map<string, TaskView>): string {
  return [arrived.last, workOf(arrived, tasks), refreshedAt, appliedAt].join();
}

/** The first to have arrived, so that a task is pushed before those that build on it. */
function nextChanged(view: RunView, looks: Map<string, Look>): Arrived | undefined {
  const tasks = tasksById(view);
  return watched(view).find((arrived) => looks.get(arrived.task.id)?.state !== stateOf(view, arrived, tasks));
}

/** One that was closed is still read, since the user may reopen it. */
function watched(view: RunView): Arrived[] {
  return [...arrivalsOf(view).values()].filter((each) => !hasEnded(each) || each.task.pullRequest?.state === 'closed');
}

/** The one that is longest overdue. Those that await CI take turns only with each other. */
function nextToPoll({ config }: Launch, view: RunView, looks: Map<string, Look>): Arrived | undefined {
  const all = watched(view).filter(({ task: { pullRequest: pull } }) => pull?.head || pull?.problem);
  const isPending = ({ task }: Arrived): boolean => task.pullRequest?.ci === 'pending';
  const pending = all.filter(isPending).length;
  const dueAt = (arrived: Arrived): number => {
    const { at = 0, failures = 0 } = looks.get(arrived.task.id) ?? {};
    const { problem, state } = arrived.task.pullRequest ?? {};
    const turns = Math.ceil((isPending(arrived) ? pending : all.length - pending) / LOOKS_PER_POLL);
    // A refused landing runs its checks again, and the tasks' own wait meanwhile.
    const isSlow = problem?.kind === 'blocked' || state === 'closed';
    const backoff = isSlow ? MAX_BACKOFF : Math.min(2 ** Math.max(0, failures - 1), MAX_BACKOFF);
    return problem?.until ?? at + Math.max(turns, backoff) * config.git.ci_poll;
  };
  const [first] = all.map((arrived) => ({ arrived, at: dueAt(arrived) })).sort((one, other) => one.at - other.at);
  return first && first.at <= Date.now() ? first.arrived : undefined;
}
