import { Runtime } from '@temporalio/worker';
import { endJobs } from '../../activities/jobs/settle.ts';
import type { Terms } from '../../activities/pool/terms.ts';
import { keepSpareSupervisor } from '../../activities/process/start-turn.ts';
import { leasedActivities, poolActivities } from '../../activities/steps/pool.ts';
import { homeFolder } from '../../activities/store/home.ts';
import { currentBuild } from '../../activities/store/installation.ts';
import { hostQueue } from '../../activities/store/machine-id.ts';
import { liveRuns } from '../../activities/store/runs.ts';
import { Workspace } from '../../activities/workspace/workspace.ts';
import { UsageError } from '../../core/errors.ts';
import { poolQueue } from '../../core/pool/request.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { connect } from '../cluster/connect.ts';
import { createWorker } from '../create.ts';
import { tryOrLog } from '../host/context.ts';
import { hostLock } from '../host/state.ts';
import { log } from '../log.ts';
import { installRuntime } from '../runtime.ts';
import { checkLeases } from './check-leases.ts';
import { pushLater } from './push-later.ts';
import { tunerFor } from './slots.ts';

/** A run has its lease, a step, a delivery and a snapshot in flight, and now and then a second attempt at one. */
const ACTIVITIES_PER_RUN = 6;

/** Makes this process a worker of the pool, until it is sent SIGINT or SIGTERM. */
export async function servePool(pool: string, cluster: Cluster, terms: Terms): Promise<void> {
  // Agents stop their servers with `pkill node`.
  process.title = 'ouroboros-worker';
  const queue = poolQueue(pool);
  // A home of its own keeps its runs and its queue apart from those of a personal host on the same machine.
  process.env.OUROBOROS_HOME = homeFolder('pools', pool);
  if (!hostLock().tryTake())
    throw new UsageError(`This home already has a worker for the pool "${pool}". Give that one more --slots.`);
  installRuntime();

  const { allow, slots, timeoutMs } = terms;
  const [client, ...workers] = await Promise.all([
    connect(cluster),
    createWorker(cluster, queue, poolActivities(terms), { tuner: tunerFor(slots) }),
    createWorker(cluster, hostQueue(), leasedActivities, {
      workflowBundle: undefined,
      maxConcurrentActivityTaskExecutions: Math.max(200, slots * ACTIVITIES_PER_RUN),
    }),
  ]);
  keepSpareSupervisor();
  checkLeases(client, timeoutMs);
  void pushLater(Math.min(timeoutMs, 60_000));
  measureSlots(pool, slots);
  log('info', 'Serving the pool', { pool, allow, slots, build: currentBuild().id, pid: process.pid });
  try {
    await Promise.all(workers.map((worker) => worker.run()));
  } finally {
    // After a takeover nothing would end these agents. A worker that restarts in time resumes their turns.
    await Promise.allSettled(
      liveRuns().flatMap((launch) => [new Workspace(launch).stopTurn(), endJobs(launch, 'Its worker was shut down.')]),
    );
  }
}

function measureSlots(pool: string, slots: number): void {
  const meter = Runtime.instance().metricMeter.withTags({ pool });
  const total = meter.createGauge('ouroboros_pool_slots', 'int', undefined, 'Runs that this worker may hold');
  const used = meter.createGauge('ouroboros_pool_leases', 'int', undefined, 'Runs that this worker holds');
  setInterval(tryOrLog, 1000, () => {
    total.set(slots);
    used.set(liveRuns().length);
  }).unref();
}
