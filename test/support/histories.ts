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
