import type { Client } from '@temporalio/client';
import { liveRuns } from '../activities/store/runs.ts';
import { idleLimitMs } from './host/environment.ts';
import { attempt } from './host/session.ts';
import type { WorkerReport } from './host/worker.ts';
import { lastWords } from './watcher.ts';

/** Keeps telling the host, which has no Temporal client, whether the machine must stay awake and whether it is needed. */
export function reportToHost(client: Client, queue: string): void {
  const reportRuns = (): void => attempt(() => send({ liveRuns: liveRuns().length + lastWords().untried }));
  reportRuns();
  setInterval(reportRuns, Math.min(3000, idleLimitMs()));

  const query = `TaskQueue = "${queue}" AND ExecutionStatus = "Running"`;
  setInterval(
    async () => {
      const answer = await client.withDeadline(Date.now() + 5000, () => client.workflow.count(query)).catch(() => null);
      attempt(() => send({ openWorkflows: answer && answer.count + lastWords().owed }));
    },
    Math.min(60_000, idleLimitMs() / 4),
  );
}

/** If the host was killed nobody listens, and the runs go on until another host takes over. */
function send(report: WorkerReport): void {
  process.send?.(report, () => {});
}
