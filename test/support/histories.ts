import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { builtFile } from '../../activities/store/installation.ts';

Runtime.install({ logger: new DefaultLogger('ERROR') });

/** For each history, an error if the built workflows would not do what it says they did. */
export async function replayAll(histories) {
  const named = histories.map((history, index) => ({ workflowId: `${index}`, history }));
  const errors = [];
  for await (const { error } of Worker.runReplayHistories(
    { workflowBundle: { codePath: builtFile('workflows.js') } },
    named,
  )) {
    errors.push(error);
  }
  return errors;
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

/** Each event's size as the server stores it. An activity's events are of its kind, and the others of their type. */
export function sizesOf(histories) {
  return histories.flatMap(({ events }) =>
    events.map((event) => {
      const scheduled = events[Number(event[event.attributes].scheduledEventId) - 1] ?? event;
      const type = event.attributes.replace(/(?<=^workflowTask).*|EventAttributes$/, '');
      const kind = scheduled.activityTaskScheduledEventAttributes?.activityType.name ?? type;
      return { kind, bytes: event.constructor.encode(event).finish().length };
    }),
  );
}
