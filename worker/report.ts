import type { Client } from '@temporalio/client';
import { liveRuns } from '../activities/store/runs.ts';
import { scheduleIds } from '../activities/store/schedule.ts';
import type { Cluster } from './cluster/cluster.ts';
import { unreachable } from './cluster/connect.ts';
import { tryOrLog } from './host/context.ts';
import { idleLimitMs } from './host/environment.ts';
import type { WorkerReport } from './host/worker.ts';
import { unsentAlerts } from './watcher.ts';

const PROBE_MS = 10_000;
const FAILURES_TO_TELL = 3;

/** Keeps telling the host, which has no Temporal client, whether the machine must stay awake and whether it is needed. */
export function reportToHost(client: Client, cluster: Cluster, queue: string): void {
  const reportRuns = (): void => tryOrLog(() => send({ liveRuns: liveRuns().length + unsentAlerts().untried }));
  reportRuns();
  setInterval(reportRuns, Math.min(3000, idleLimitMs()));

  reportClusterFaults(client, cluster);

  const query = `TaskQueue = "${queue}" AND ExecutionStatus = "Running"`;
  setInterval(
    async () => {
      const answer = await client.withDeadline(Date.now() + 5000, () => client.workflow.count(query)).catch(() => null);
      tryOrLog(() => send({ openWorkflows: answer && answer.count + unsentAlerts().total + scheduleIds().length }));
    },
    Math.min(60_000, idleLimitMs() / 4),
  );
}

/** The SDK retries for ever in silence, so a cluster that stops answering would otherwise show as a healthy run. */
function reportClusterFaults(client: Client, cluster: Cluster): void {
  const { namespace } = cluster;
  let failures = 0;
  setInterval(async () => {
    try {
      await client.withDeadline(Date.now() + 5000, () => client.workflowService.describeNamespace({ namespace }));
      if (failures >= FAILURES_TO_TELL) send({ clusterFault: null });
      failures = 0;
    } catch (error) {
      if (++failures >= FAILURES_TO_TELL) send({ clusterFault: unreachable(cluster, error).message });
    }
  }, PROBE_MS);
}

/** If the host was killed nobody listens, and the runs go on until another host takes over. */
function send(report: WorkerReport): void {
  process.send?.(report, () => {});
}
