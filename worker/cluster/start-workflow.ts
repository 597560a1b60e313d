import type { WorkflowStartOptions } from '@temporalio/client';
import { defineSearchAttributeKey } from '@temporalio/common';
import { bindExecution, type Launch } from '../../activities/store/launch.ts';
import { hostQueue } from '../../activities/store/machine-id.ts';
import type { RunView } from '../../core/journal/view.ts';
import { USER_FLOW } from '../../core/run/flow.ts';
import { searchValuesOf, startOptionsOf } from '../../core/run/start-options.ts';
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
    const { firstExecutionRunId } = await client.workflow.start(launch.flowAgents ? USER_FLOW : launch.flow, {
      ...startOptions(input, view, launch.ownerKey, cluster),
      // The lock has shown that the last launch is over, though its workflow may not know it yet.
      workflowIdConflictPolicy: 'TERMINATE_EXISTING',
    });
    bindExecution(launch, firstExecutionRunId);
  } finally {
    await client.connection.close();
  }
}

export function startOptions(
  input: RunInput,
  view: RunView,
  ownerKey: string | null,
  cluster: Cluster,
): WorkflowStartOptions {
  const values = cluster.searchAttributes ? searchValuesOf(view) : [];
  return {
    ...startOptionsOf(input, view, ownerKey),
    typedSearchAttributes: values.map(({ name, value }) => ({ key: defineSearchAttributeKey(name, 'KEYWORD'), value })),
  };
}
