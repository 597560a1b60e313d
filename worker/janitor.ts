import { randomUUID } from 'node:crypto';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { settleJobs } from '../activities/jobs/settle.ts';
import { closeLaunch } from '../activities/launch/close.ts';
import { handleFullDisk } from '../activities/launch/full-disk.ts';
import { liveTasksOf } from '../activities/store/backlog.ts';
import { setAsideCharterEdit } from '../activities/store/charter.ts';
import { damagedFiles } from '../activities/store/damage-log.ts';
import { isHalted, lostCause } from '../activities/store/halt.ts';
import { note, notice, readView, viewOf } from '../activities/store/journal.ts';
import type { Launch } from '../activities/store/launch.ts';
import { hasExecution, runPath } from '../activities/store/launch.ts';
import { liveRuns } from '../activities/store/runs.ts';
import { messageOf } from '../core/errors.ts';
import type { RunView } from '../core/journal/view.ts';
import { CONTROL_SIGNAL } from '../core/run/control.ts';
import { type StopReason, stopReasonSchema } from '../core/run/stop.ts';
import type { Cluster } from './cluster/cluster.ts';
import { log } from './log.ts';
import { repeat } from './repeat.ts';
import { noteStuckWorkflow, WORKFLOW_STEP } from './stuck-workflow.ts';

const ROUND_MS = 2000;
/** A run that waits has no agent to end, so the server is asked less often whether it was terminated. */
const IDLE_ROUNDS = 8;
/** A launch is in the journal a moment before its workflow is started. */
const START_TIMEOUT_MS = 60_000;
const MIN_SLEEP_MS = 30_000;

/** Does for this home's live runs what their workflows cannot: above all, it closes one that was terminated. */
export function startJanitor(client: Client, cluster: Cluster): void {
  let rounds = 0;
  const round = async (asleepMs: number): Promise<void> => {
    const askAlways = rounds++ % IDLE_ROUNDS === 0;
    for (const launch of liveRunsOn(cluster)) {
      await checkRun(client, launch, asleepMs, askAlways).catch((error) =>
        log('warn', 'A run could not be checked', { run: launch.runId, error: messageOf(error) }),
      );
    }
  };
  void repeat(round, ROUND_MS);
}

export function liveRunsOn(cluster: Cluster): Launch[] {
  return liveRuns().filter((launch) => launch.cluster === (cluster.embedded ? null : cluster.address));
}

async function checkRun(client: Client, launch: Launch, asleepMs: number, askAlways: boolean): Promise<void> {
  const view = readView(launch.runId);
  if (view?.launch !== launch.id) return;
  // A turn's supervisor counts the sleep that falls within the turn.
  if (asleepMs > MIN_SLEEP_MS && !view.turn && !view.stopped) note(launch, { type: 'slept', ms: asleepMs });

  if (askAlways) noteDamage(launch, view);

  const stoppedByDisk = handleFullDisk(launch);
  const ask = askAlways || !(view.waiting || view.pause === 'paused');
  const reason =
    view.stopped?.reason ??
    stoppedByDisk ??
    (lostCause(launch) === null ? null : 'lost') ??
    (ask && (await client.withDeadline(Date.now() + 5000, () => whyClosed(client, launch, view))));
  if (reason) return close(client, launch, reason);
  if (isOrphan(launch)) return close(client, launch, 'user');
  if ((askAlways || view.fault?.step === WORKFLOW_STEP) && hasExecution(launch)) {
    const isStuck = await client.withDeadline(Date.now() + 5000, () => noteStuckWorkflow(client, launch));
    // Such a workflow cannot act on `stop --now`. A pool's worker halts a run only to give up its lease.
    if (isStuck && isHalted(launch) && !launch.lease) return close(client, launch, 'user');
  }
  await settleJobs(launch);
  const { iterations, stage } = viewOf(launch);
  if (iterations.at(-1)?.launch === launch.id && stage?.name !== 'orient') setAsideCharterEdit(launch);

  // The server's timers do not count time asleep.
  const due = Math.min(
    view.waiting?.until ?? Infinity,
    view.waiting || view.pause === 'paused' ? (view.stops.deadline?.at ?? Infinity) : Infinity,
  );
  if (Date.now() > due + 5000)
    await client.workflow.getHandle(launch.workflowId).signal(CONTROL_SIGNAL, { id: randomUUID(), kind: 'wake' });
}

/** The workflow of a backlog's task outlives the backlog's, and one that waits would not notice that its run is closed. */
async function close(client: Client, launch: Launch, reason: StopReason): Promise<void> {
  const tasks = launch.backlog ? liveTasksOf(launch) : isOrphan(launch) ? [launch] : [];
  await closeLaunch(launch, { reason });
  for (const { workflowId } of tasks) {
    const signal = (): Promise<void> =>
      client.workflow.getHandle(workflowId).signal(CONTROL_SIGNAL, { id: randomUUID(), kind: 'stop_now' });
    await client.withDeadline(Date.now() + 5000, signal).catch(() => {});
  }
}

/** A task whose backlog was closed while the task was being prepared. */
function isOrphan({ task }: Launch): boolean {
  const backlog = task && readView(task.runId);
  return task !== undefined && (backlog?.launch !== task.launch || backlog.stopped !== null);
}

/** Puts the repairs of the run's own files in its journal, and so in its report. */
function noteDamage(launch: Launch, { notices, iterations }: RunView): void {
  for (const { saved, text } of damagedFiles()) {
    const isNew = saved.startsWith(runPath(launch.runId, '/')) && !notices.some((each) => each.text === text);
    if (isNew) notice(launch, iterations.at(-1)?.n ?? 0, { kind: 'repaired', text });
  }
}

/** `null` while the launch's workflow is open, or is yet to be started. */
export async function whyClosed(client: Client, launch: Launch, { launchedAt }: RunView): Promise<StopReason | null> {
  // From the journal's line and not from `startedAt`, which comes before a worktree that can take minutes to make.
  const isDue = hasExecution(launch) || Date.now() - launchedAt > START_TIMEOUT_MS;
  const handle = client.workflow.getHandle(launch.workflowId);
  const found = await handle.describe().catch((error) => {
    if (error instanceof WorkflowNotFoundError) return null;
    throw error;
  });
  if (found?.memo?.launch !== launch.id) return isDue ? 'lost' : null;
  switch (found.status.name) {
    case 'COMPLETED':
      return stopReasonSchema.safeParse(await handle.result()).data ?? 'user';
    case 'TERMINATED':
    case 'CANCELLED':
      return 'user';
    case 'FAILED':
    case 'TIMED_OUT':
      return 'lost';
    default:
      return null;
  }
}
