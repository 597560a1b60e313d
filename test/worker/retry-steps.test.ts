import { expect, test } from 'vitest';
import { scratchHome } from '../support/host.ts';
import { until } from '../support/scratch.ts';
import { plantLiveRun, up } from './support.ts';

test("a new worker has its predecessor's steps retried without waiting for their timeout", async () => {
  const home = scratchHome();
  await up(home);
  const client = await home.client();
  const { workflowService: service, options } = client;
  const queue = { namespace: options.namespace, taskQueue: { name: 'held' } };
  const poll = (method) => client.withDeadline(Date.now() + 60_000, () => service[method](queue));

  // The test takes the worker's place, so that the step has no heartbeat timeout to retry it.
  const handle = await client.workflow.start('night', { workflowId: 'night', taskQueue: 'held' });
  const { taskToken } = await poll('pollWorkflowTaskQueue');
  const step = { activityId: '1', activityType: { name: 'step' }, startToCloseTimeout: { seconds: 86_400 } };
  const schedule = { commandType: 1, scheduleActivityTaskCommandAttributes: { ...step, taskQueue: queue.taskQueue } };
  await service.respondWorkflowTaskCompleted({ namespace: options.namespace, taskToken, commands: [schedule] });
  expect((await poll('pollActivityTaskQueue')).attempt).toBe(1);
  plantLiveRun(home);

  // On a busy machine a new worker may give up on the server's answer, and the next one asks again.
  const { lastFailure, attempt } = await until(async () => {
    const [pending] = (await handle.describe()).raw.pendingActivities;
    if (pending.attempt === 1 && home.state().workerReady) home.kill(['worker']);
    return pending.attempt > 1 && pending;
  });
  expect([attempt, lastFailure.message]).toEqual([2, 'The worker ended during this step.']);
});
