import { setTimeout as sleep } from 'node:timers/promises';
import type { Dispatch, Order } from '../../core/backlog/orders.ts';
import { STOPPED_BY_USER } from '../../core/backlog/progress.ts';
import { awaitsPullRequests, nextToReopen } from '../../core/backlog/pull-requests.ts';
import { isAtRest, isIdle, isWorking, nextToStart } from '../../core/backlog/queue.ts';
import { statusOf } from '../../core/journal/select.ts';
import { snapshotOf } from '../../core/journal/snapshot.ts';
import type { RunView } from '../../core/journal/view.ts';
import type { Control } from '../../core/run/control.ts';
import { type StopReason, stopReason } from '../../core/run/stop.ts';
import type { StepInput } from '../../core/steps.ts';
import { reopenTasks } from '../forge/tasks/watch-tasks.ts';
import { noteTask, readShared } from '../store/backlog.ts';
import { throwIfHalted } from '../store/halt.ts';
import { isNoted, readView, viewOf } from '../store/journal.ts';
import { hasExecution, type Launch, readLaunch } from '../store/launch.ts';
import { signed } from '../store/owner-key.ts';
import { readTaskRequests } from '../store/task-requests.ts';
import { exclusively } from '../workspace/locks.ts';
import { followTasks, type LiveTask } from './follow-tasks.ts';
import { startTask, steeringFor } from './start-task.ts';

const POLL_MS = 40;
/** With no new line in any journal, only the clock can have changed anything. */
const QUIET_MS = 1000;

/**
 * Follows the tasks' runs, and prepares the next when a slot is free. It returns only when the workflow has something
 * to do, so following them adds no steps to the history.
 */
export async function dispatchTasks(
  backlog: Launch,
  { known, status }: StepInput<'dispatchTasks'>,
  signal: AbortSignal,
): Promise<Dispatch> {
  for (;;) {
    // After a missed heartbeat a second attempt runs beside the first. The run's own step lock is the merge queue's.
    const { dispatch, read } = await exclusively(`${backlog.runId}.dispatch`, () => {
      signal.throwIfAborted();
      throwIfHalted(backlog);
      return look(Object.assign(backlog, readLaunch(backlog.runId)));
    });
    if (dispatch.ended || dispatch.status !== status || dispatch.orders.some(({ key }) => !known.includes(key)))
      return dispatch;
    const isUnchanged = (): boolean => [...read].every(([runId, view]) => readView(runId) === view);
    for (const end = Date.now() + QUIET_MS; Date.now() < end && isUnchanged(); ) await sleep(POLL_MS, null, { signal });
  }
}

/** `read` has the views that it went by. */
async function look(backlog: Launch): Promise<{ dispatch: Dispatch; read: Map<string, RunView> }> {
  const before = viewOf(backlog);
  const wasStopping = reasonToStop(backlog) !== null;
  followTasks(backlog, wasStopping);
  if (!wasStopping) reopenTasks(backlog);
  const toStop = new Set(readTaskRequests(backlog).stops.map(({ task }) => task));
  for (const { id } of viewOf(backlog).tasks.filter((task) => toStop.has(task.id) && isIdle(task)))
    noteTask(backlog, id, { state: 'failed', stage: null, endedAt: Date.now(), reason: STOPPED_BY_USER });
  const next =
    reasonToStop(backlog) === null &&
    mayStart(viewOf(backlog)) &&
    nextToStart(viewOf(backlog), backlog.config.tasks.parallel);
  if (next) await startTask(backlog, next);

  const live = followTasks(backlog, wasStopping);
  const [view, reason] = [viewOf(backlog), reasonToStop(backlog)];
  const isFinished = (): boolean =>
    view.backlog?.counts.queued === 0 &&
    !nextToReopen(view) &&
    !awaitsPullRequests(view, backlog.config.git, Date.now());
  const isOver = isAtRest(view) && (reason !== null || isFinished());
  const dispatch: Dispatch = {
    orders: live.flatMap((task) => ordersFor(backlog, task, reason !== null || toStop.has(task.run.task?.id ?? ''))),
    children: live.map(({ run }) => run.temporal.workflowId),
    status: statusOf(view, true),
    ended: isOver ? (view.backlog?.counts.queued === 0 ? 'tasks' : reason) : null,
  };
  // The backlog's view is the one from before, so that a look that changed it is followed by another at once.
  return { dispatch, read: new Map([[backlog.runId, before], ...live.map(({ runId, run }) => [runId, run] as const)]) };
}

/** The stops count all the tasks together. */
function reasonToStop(backlog: Launch): StopReason | null {
  const view = viewOf(backlog);
  const { board, costUsd } = readShared({ runId: backlog.runId, launch: backlog.id });
  const stop = view.stopping ? ('after_iteration' as const) : null;
  const counts = { worked: view.backlog?.worked ?? 0, doneStreak: 0, stuckStreak: 0 };
  return stopReason({ ...counts, board, costUsd, stop, budgetSpent: false, ended: null }, view.stops, Date.now());
}

/** A task that is starting is about to begin an iteration, which `max_iterations` must leave room for. */
function mayStart({ pause, tasks, backlog, stops }: RunView): boolean {
  const starting = tasks.filter((task) => isWorking(task) && task.stage === 'starting').length;
  return pause === null && (backlog?.worked ?? 0) + starting < (stops.max_iterations ?? Infinity);
}

function ordersFor(backlog: Launch, { runId, run }: LiveTask, stopping: boolean): Order[] {
  const [ref, launch] = [
    { run: runId, launch: run.launch },
    { runId, id: run.launch },
  ];
  const { workflowId } = run.temporal;
  const controls = viewOf(backlog).backlog?.controls ?? [];
  const messages: Control[] = [
    ...(stopping ? [{ id: `stop-${backlog.id}`, kind: 'stop' as const }] : []),
    ...controls.flatMap(({ id, kind, at }) => (kind === 'pause' || at >= run.launchedAt ? { id, kind } : [])),
    ...steeringFor(backlog, run).map(({ id, text }) => signed(ref, { id, kind: 'steer', text })),
  ];
  const signals = messages
    .filter(({ id }) => !isNoted(launch, `control/${id}`))
    .map((message): Order => ({ kind: 'signal', key: `${runId}/${run.launch}/${message.id}`, workflowId, message }));
  if (hasExecution(launch)) return signals;
  const start = {
    key: `${runId}/${run.launch}`,
    workflowId,
    ref,
    snapshot: snapshotOf(run),
    ownerKey: backlog.ownerKey,
  };
  return [{ kind: 'start', ...start }, ...signals];
}
