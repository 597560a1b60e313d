import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { builtFile } from '../../activities/disk/installation.ts';

Runtime.install({ logger: new DefaultLogger('ERROR') });

/** Rejects if the built workflows would not do what the history says they did. */
export function replay(history) {
  return Worker.runReplayHistory({ workflowBundle: { codePath: builtFile('workflows.js') } }, history);
}

/** The history of each execution of a workflow's latest launch, oldest first. */
export async function executionsOf(client, workflowId) {
  const histories = [];
  let runId = '';
  do {
    const history = await client.workflow.getHandle(workflowId, runId).fetchHistory();
    histories.unshift(history);
    runId = history.events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
  } while (runId);
  return histories;
}
