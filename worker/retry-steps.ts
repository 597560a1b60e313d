import type { Client } from '@temporalio/client';
import { ApplicationFailure } from '@temporalio/common';
import type { Cluster } from './cluster/cluster.ts';
import { liveRunsOn } from './janitor.ts';

const DEADLINE_MS = 1000;
/** `PENDING_ACTIVITY_STATE_STARTED` in Temporal's API. */
const STARTED = 2;

/**
 * Has the server retry at once the steps that this host's last worker died with, which it would otherwise do after
 * their heartbeat timeout. Call it before `worker.run()`. If it fails, the timeout still applies.
 */
export async function retryAbandonedSteps(client: Client, cluster: Cluster): Promise<void> {
  const own = liveRunsOn(cluster).filter((run) => !run.lease);
  await client.withDeadline(Date.now() + DEADLINE_MS, () =>
    Promise.allSettled(own.map(({ workflowId }) => retryStartedSteps(client, workflowId))),
  );
}

async function retryStartedSteps(client: Client, workflowId: string): Promise<void> {
  const { raw, runId } = await client.workflow.getHandle(workflowId).describe();
  const failure = ApplicationFailure.retryable('The worker ended during this step.', 'WorkerEnded');
  const started = (raw.pendingActivities ?? []).filter(({ state }) => state === STARTED);
  await Promise.all(
    started.map(({ activityId }) => client.activity.fail({ workflowId, runId, activityId: activityId ?? '' }, failure)),
  );
}
