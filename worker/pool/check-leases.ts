import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { settleJobs } from '../../activities/jobs/settle.ts';
import { closeAndPush, dropLease } from '../../activities/launch/pool-lease.ts';
import { isSuperseded } from '../../activities/pool/push.ts';
import { leasing } from '../../activities/steps/pool.ts';
import { isLeased, type LeasedLaunch, readLaunch } from '../../activities/store/launch.ts';
import { liveRuns } from '../../activities/store/runs.ts';
import { Workspace } from '../../activities/workspace/workspace.ts';
import { messageOf } from '../../core/errors.ts';
import { tryOrLog } from '../host/context.ts';
import { log } from '../log.ts';

/** `closed`: the workflow has ended without closing the launch, as when it is terminated. `null`: unknown. */
type LeaseState = 'held' | 'lost' | 'closed' | null;

const CLUSTER_TIMEOUT_MS = 2000;
const REMOTE_TIMEOUT_MS = 10_000;

/** Keeps asking whether each run is still this worker's, and ends the agent of one that is not. */
export function checkLeases(client: Client, timeoutMs: number): void {
  const busy = new Set<string>();
  const unknownSince = new Map<string, number>();

  async function check(launch: LeasedLaunch): Promise<void> {
    const { runId, lease } = launch;
    const state = (await askCluster(client, launch, timeoutMs)) ?? (await askRemote(launch));
    if (leasing.has(runId) || readLaunch(runId)?.id !== launch.id) return;
    if (state === null) {
      const since = unknownSince.get(runId) ?? Date.now();
      unknownSince.set(runId, since);
      // This machine is cut off, so another worker has probably taken the run. If not, the turn is resumed.
      if (Date.now() - since > timeoutMs) await new Workspace(launch).stopTurn();
      return;
    }
    unknownSince.delete(runId);
    if (state === 'held') return settleJobs(launch);
    log('warn', state === 'lost' ? 'Lease lost' : 'Workflow closed', { run: runId, epoch: lease.epoch });
    await (state === 'lost' ? dropLease(launch) : closeAndPush(launch, { reason: 'user' }));
  }

  function round(): void {
    for (const launch of liveRuns().filter(isLeased)) {
      const run = launch.runId;
      if (busy.has(run) || leasing.has(run)) continue;
      busy.add(run);
      void check(launch)
        .catch((error) => log('warn', 'A run could not be checked', { run, error: messageOf(error) }))
        .finally(() => busy.delete(run));
    }
  }
  setInterval(tryOrLog, Math.min(5000, timeoutMs / 4), round).unref();
}

async function askCluster(client: Client, { workflowId, lease }: LeasedLaunch, timeoutMs: number): Promise<LeaseState> {
  const askedAt = Date.now();
  try {
    const handle = client.workflow.getHandle(workflowId);
    const { memo, status } = await client.withDeadline(askedAt + CLUSTER_TIMEOUT_MS, () => handle.describe());
    if (memo?.launch !== lease.launch) return 'lost';
    const isOurs = memo.epoch === lease.epoch;
    if (status.name !== 'RUNNING' && status.name !== 'CONTINUED_AS_NEW') return isOurs ? 'closed' : 'lost';
    // The workflow learns of a lease a moment after it is taken, or never if the activity's result was lost.
    return isOurs || askedAt - lease.since < timeoutMs ? 'held' : 'lost';
  } catch (error) {
    return error instanceof WorkflowNotFoundError ? 'lost' : null;
  }
}

/** No worker starts a turn before it has pushed, so the repository can tell a takeover from an outage of the cluster. */
async function askRemote(launch: LeasedLaunch): Promise<LeaseState> {
  const superseded = await isSuperseded(launch, REMOTE_TIMEOUT_MS);
  if (superseded === null) return null;
  return superseded ? 'lost' : 'held';
}
