import { defineSearchAttributeKey, type SearchAttributePair } from '@temporalio/common';
import { hostQueue } from '../../activities/disk/machine.ts';
import type { Launch } from '../../activities/run/launch.ts';
import { snapshotOf } from '../../core/journal/snapshot.ts';
import type { RunView } from '../../core/journal/view.ts';
import type { RunInput } from '../../core/run/state.ts';
import type { Cluster } from '../../worker/cluster/cluster.ts';
import { connect } from '../../worker/cluster/connect.ts';

export async function startWorkflow(launch: Launch, view: RunView, cluster: Cluster): Promise<void> {
  const input: RunInput = {
    ref: { run: launch.runId, launch: launch.id },
    placement: { queue: hostQueue(), epoch: 0 },
  };
  const client = await connect(cluster);
  try {
    await client.workflow.start(launch.flow, {
      workflowId: launch.workflowId,
      // The lock has shown that the last launch is over, though its workflow may not know it yet.
      workflowIdConflictPolicy: 'TERMINATE_EXISTING',
      taskQueue: input.placement.queue,
      args: [input],
      // A task that a killed worker held is handed on after this long.
      workflowTaskTimeout: '4 seconds',
      memo: { launch: launch.id, snapshot: snapshotOf(view) },
      staticSummary: `${launch.flow}: ${launch.run}`,
      typedSearchAttributes: cluster.searchAttributes ? searchAttributes(view) : [],
    });
  } finally {
    await client.connection.close();
  }
}

function searchAttributes({ run, repository, flow, owner, host }: RunView): SearchAttributePair[] {
  const values = { Run: run, Repository: repository, Flow: flow, Owner: owner, Host: host, State: 'running' };
  return Object.entries(values).map(([name, value]) => ({
    key: defineSearchAttributeKey(`Ouroboros${name}`, 'KEYWORD'),
    value,
  }));
}
