import { type Client, isGrpcServiceError } from '@temporalio/client';
import { expiryOf, removeExpiredFiles } from '../activities/launch/retention.ts';
import { hasEnvironment } from '../activities/store/environment.ts';
import { readLaunch } from '../activities/store/launch.ts';
import { allRuns } from '../activities/store/runs.ts';
import { messageOf } from '../core/errors.ts';
import type { Cluster } from './cluster/cluster.ts';
import { log } from './log.ts';
import { repeat } from './repeat.ts';

const ROUND_MS = 3_600_000;
/** A worker is started because a run wants it, and that run goes first. */
const FIRST_ROUND_MS = 5000;
const NOT_FOUND = 5;

/** Applies the `retention` of each of this home's runs, soon after the worker starts and then every hour. */
export function startRetention(client: Client, cluster: Cluster): void {
  const round = async (): Promise<void> => {
    for (const { runId } of allRuns()) {
      // It may have been launched again during this round.
      const launch = readLaunch(runId);
      if (launch) await removeExpiredFiles(launch, Date.now()).catch((error) => warn(error, runId));
    }
    // A shared cluster's retention is its administrator's to set.
    if (cluster.embedded) await removeExpiredHistories(client).catch(warn);
  };
  void repeat(round, ROUND_MS, FIRST_ROUND_MS);
}

/** The namespace has one retention for all runs, so a run's shorter one is applied to each of its closed executions. */
async function removeExpiredHistories(client: Client): Promise<void> {
  const now = Date.now();
  const runs = new Map(allRuns().map((launch) => [launch.workflowId, { ...launch, expiry: expiryOf(launch, now) }]));
  const latest = [...runs.values()].reduce((most, { expiry }) => Math.max(most, expiry ?? 0), 0);
  if (latest === 0) return;
  const query = `CloseTime < "${new Date(latest).toISOString()}"`;
  for await (const { workflowId, runId, closeTime, status } of client.workflow.list({ query })) {
    const run = runs.get(workflowId);
    if (!run?.expiry || !closeTime || closeTime.getTime() >= run.expiry) continue;
    // The janitor has yet to learn from the last execution why an open run's workflow ended.
    if (status.name !== 'CONTINUED_AS_NEW' && hasEnvironment(run.runId)) continue;
    const { namespace } = client.options;
    await client.workflowService
      .deleteWorkflowExecution({ namespace, workflowExecution: { workflowId, runId } })
      .catch((error: unknown) => {
        if (!isGrpcServiceError(error) || error.code !== NOT_FOUND) throw error;
      });
  }
}

function warn(error: unknown, run?: string): void {
  log('warn', 'Expired files or histories could not be removed', { run, error: messageOf(error) });
}
