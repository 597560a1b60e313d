import type { WorkflowStartOptions } from '@temporalio/client';
import { defineSearchAttributeKey, type SearchAttributePair } from '@temporalio/common';
import { bindExecution, type Launch } from '../../activities/store/launch.ts';
import { hostQueue } from '../../activities/store/machine-id.ts';
import { snapshotOf } from '../../core/journal/snapshot.ts';
import type { RunView } from '../../core/journal/view.ts';
import type { RunInput } from '../../core/run/state.ts';
import type { Cluster } from './cluster.ts';
import { connect } from './connect.ts';

export async function startWorkflow(launch: Launch, view: RunView, cluster: Cluster): Promise<void> {
  const input: RunInput = {
    ref: { run: launch.runId, launch: launch.id },
    placement: { queue: hostQueue(), epoch: 0 },
  };
  const client = await connect(cluster);
  try {
    const { firstExecutionRunId } = await client.workflow.start(launch.flow, {
      ...startOptions(input, view, launch.ownerKey, cluster),
      // The lock has shown that the last launch is over, though its workflow may not know it yet.
      workflowIdConflictPolicy: 'TERMINATE_EXISTING',
    });
    bindExecution(launch, firstExecutionRunId);
  } finally {
    await client.connection.close();
  }
}

/** The memo has all that another machine needs to show the run and to send it a message. */
export function startOptions(
  input: RunInput,
  view: RunView,
  ownerKey: string | null,
  cluster: Cluster,
): WorkflowStartOptions {
  return {
    workflowId: view.temporal.workflowId,
    taskQueue: input.placement.queue,
    args: [input],
    // A task that a killed worker held is rescheduled after this long. A replay must fit in it on a busy machine too,
    // since a late one is discarded and restarted.
    workflowTaskTimeout: '15 seconds',
    memo: { launch: input.ref.launch, snapshot: snapshotOf(view), ...(ownerKey && { ownerKey }) },
    staticSummary: `${view.flow}: ${view.run}`,
    typedSearchAttributes: cluster.searchAttributes ? searchAttributes(view) : [],
  };
}

function searchAttributes({ run, repository, flow, owner, host }: RunView): SearchAttributePair[] {
  const values = { Run: run, Repository: repository, Flow: flow, Owner: owner, Host: host, State: 'running' };
  return Object.entries(values)
    .filter(([, value]) => value !== '')
    .map(([name, value]) => ({ key: defineSearchAttributeKey(`Ouroboros${name}`, 'KEYWORD'), value }));
}
