import type { Client } from '@temporalio/client';
import { liveRuns } from '../activities/store/runs.ts';
import { tryOrLog } from './host/context.ts';
import { idleLimitMs } from './host/environment.ts';
import type { WorkerReport } from './host/worker.ts';
import { unsentAlerts } from './watcher.ts';

/** Keeps telling the host, which has no Temporal client, whether the machine must stay awake and whether it is needed. */
export function reportToHost(client: Client, queue: string): void {
  const reportRuns = (): void => tryOrLog(() => send({ liveRuns: liveRuns().length + unsentAlerts().untried }));
  reportRuns();
  setInterval(reportRuns, Math.min(3000, idleLimitMs()));

  const query = `TaskQueue = "${queue}" AND ExecutionStatus = "Running"`;
  setInterval(
    async () => {
      const answer = await client.withDeadline(Date.now() + 5000, () => client.workflow.count(query)).catch(() => null);
      tryOrLog(() => send({ openWorkflows: answer && answer.count + unsentAlerts().total }));
    },
    Math.min(60_000, idleLimitMs() / 4),
  );
}

/** If the host was killed nobody listens, and the runs go on until another host takes over. */
function send(report: WorkerReport): void {
  process.send?.(report, () => {});
}
