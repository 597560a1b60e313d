// When a step and the snapshot's `publish` end in one workflow task, the order of the commands that follow depends on how
// many promises each result passes through. One `await` more or less than a release had fails the replay of its history.
import { dirname, join } from 'node:path';
import { Context } from '@temporalio/activity';
import { defaultPayloadConverter } from '@temporalio/common';
import { NativeConnection, Worker } from '@temporalio/worker';
import { describe, expect, onTestFinished, test } from 'vitest';
import { replayAll } from '../support/histories.ts';
import { night } from '../support/night.ts';
import { until } from '../support/scratch.ts';
import { RELEASES, releasedCli } from './releases.ts';
import { homeWith } from './support.ts';

const QUEUE = 'command-order';
/** Between them, every step is followed by each step or timer that can come next. */
const NIGHTS = [
  {
    script: { critic: ({ n }) => (n === 1 ? { verdict: 'stuck', reason: 'No way on.', reply: 'Go on.' } : null) },
    config: { checks: ['true'], limits: { backoff: ['0.2s'] }, stop: { max_iterations: 2 } },
  },
  { config: { scribe: 'rules', stop: { max_iterations: 1 } } },
  { config: { critic: 'rules', scribe: 'rules', stop: { max_iterations: 1 } } },
];

describe.each(RELEASES)('a history of $version', (release) => {
  test('replays whichever step ended in the same workflow task as a snapshot', async () => {
    const home = homeWith(releasedCli(release));
    const recordings = await Promise.all(NIGHTS.map((options) => record(night({ ...options, home }))));
    const client = await home.client();
    const connection = await NativeConnection.connect({ address: client.connection.options.address });
    const worker = (options) => Worker.create({ connection, taskQueue: QUEUE, ...options });
    const workflowBundle = { codePath: join(dirname(releasedCli(release)), 'workflows.js') };
    const decider = () => worker({ workflowBundle, stickyQueueScheduleToStartTimeout: '1s' });

    // The first step comes before any snapshot, and the last is the closing one.
    const all = recordings.flatMap((recording) =>
      recording.steps.slice(1, -1).map((_, at) => heldAt(recording, at + 1)),
    );
    const cases = all.filter(({ name }, at) => all.findLastIndex((other) => other.name === name) === at);
    const names = new Set(['publish', ...recordings.flatMap(({ steps }) => steps.map(({ name }) => name))]);
    function answer({ run }) {
      const context = Context.current();
      const heartbeat = setInterval(() => context.heartbeat(), 1000);
      return cases[Number(run.slice('run-'.length))].answer(context.info).finally(() => clearInterval(heartbeat));
    }
    const activities = Object.fromEntries([...names].map((name) => [name, answer]));
    const host = await worker({
      activities,
      maxConcurrentActivityTaskExecutions: 500,
      maxHeartbeatThrottleInterval: '1s',
    });
    const serving = host.run();
    onTestFinished(async () => {
      for (const { open } of cases.flatMap(({ gates }) => gates)) open();
      host.shutdown();
      await serving.finally(() => connection.close());
    });

    const handles = await Promise.all(
      cases.map(({ input }, at) =>
        client.workflow.start('ouroboros', {
          ...{ taskQueue: QUEUE, workflowId: `${QUEUE}-${at}` },
          args: [
            { ...input, ref: { ...input.ref, run: `run-${at}` }, placement: { ...input.placement, queue: QUEUE } },
          ],
        }),
      ),
    );
    await (await decider()).runUntil(until(() => cases.every(({ gates }) => gates.every(({ reached }) => reached))));
    // With no worker to decide, both results wait for the same task.
    for (const [at, { gates }] of cases.entries()) {
      for (const [done, { open }] of gates.entries()) {
        open();
        await until(async () => (await handles[at].describe()).raw.pendingActivities.length === 1 - done);
      }
    }
    await (await decider()).runUntil(Promise.all(handles.map((handle) => handle.result())));

    const errors = await replayAll(await Promise.all(handles.map((handle) => handle.fetchHistory())));
    expect(errors).toHaveLength(cases.length);
    expect(cases.filter((_, at) => errors[at]).map(({ name }) => name)).toEqual([]);
  });
});

/** A real run's input, and what each of its steps answered. */
async function record(run) {
  await run.run();
  const handle = (await run.home.client()).workflow.getHandle(run.launch().workflowId);
  await handle.result();
  const { events } = await handle.fetchHistory();
  const decode = ({ payloads }) => defaultPayloadConverter.fromPayload(payloads[0]);
  const steps = events.flatMap(({ activityTaskCompletedEventAttributes: done }) => {
    const name =
      done && events[Number(done.scheduledEventId) - 1].activityTaskScheduledEventAttributes.activityType.name;
    return name && name !== 'publish' ? [{ name, result: decode(done.result) }] : [];
  });
  return { steps, input: decode(events[0].workflowExecutionStartedEventAttributes.input) };
}

/** Answers as recorded, but holds step `held` and the first snapshot. Only when the step ends first can the order differ. */
function heldAt({ steps, input }, held) {
  const [step, snapshot] = [gate(), gate()];
  const asked = new Set();
  async function answer({ activityType, activityId }) {
    if (activityType === 'publish') return snapshot.pass().then(() => steps.at(-1).result);
    // A retry has the same id.
    const at = asked.add(activityId).size - 1;
    if (at === held) await step.pass();
    return steps[at].result;
  }
  return { name: `${steps[held].name}, then ${steps[held + 1].name}`, input, gates: [step, snapshot], answer };
}

function gate() {
  const state = { reached: false };
  const opened = new Promise((resolve) => Object.assign(state, { open: resolve }));
  return Object.assign(state, { pass: () => Object.assign(state, { reached: true }) && opened });
}
