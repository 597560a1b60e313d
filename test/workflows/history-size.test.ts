import { expect, onTestFinished, test, vi } from 'vitest';
import { listRemoteRuns } from '../../client/runs/remote.ts';
import { snapshotOf } from '../../core/journal/snapshot.ts';
import { compacted } from '../../core/run/memo.ts';
import { executionsOf, replayAll, sizesOf } from '../support/histories.ts';
import { scratchHome } from '../support/host.ts';
import { night } from '../support/night.ts';
import { until } from '../support/scratch.ts';
import { startCluster } from '../support/team.ts';

const POLL = { timeout: 90_000, interval: 200 };

/** The events that hold this text in a payload, by their type. */
function holding(histories, text) {
  const holds = (event) => Buffer.from(event.constructor.encode(event).finish()).includes(text);
  return histories.flatMap(({ events }) => events.filter(holds).map(({ attributes }) => attributes));
}

test('on the embedded server a history has no snapshot but the first, and still says how the run is', async () => {
  const run = night({
    script: {
      actor: async ({ n, gate }) => {
        if (n === 1) await gate('first');
        if (n === 3) await gate('third');
      },
      critic: ({ n }) => (n === 2 ? { verdict: 'reject', reason: 'Not this way.', reply: 'Try again.' } : null),
    },
  });
  await run.ouroboros('run', '--max-iterations', '3');
  const client = await run.home.client();
  const handle = client.workflow.getHandle(run.launch().workflowId);
  const shows = (attributes) =>
    expect.poll(async () => (await handle.describe()).searchAttributes, POLL).toMatchObject(attributes);

  await run.reached('first');
  await run.ouroboros('pause');
  run.open('first');
  await shows({ OuroborosState: ['paused'], OuroborosVerdict: ['continue'] });
  await run.ouroboros('resume');
  await run.reached('third');
  await shows({ OuroborosState: ['running'], OuroborosVerdict: ['reject'] });
  run.open('third');
  await handle.result();
  await shows({ OuroborosState: ['stopped'], OuroborosVerdict: ['continue'] });

  const histories = await executionsOf(client, handle.workflowId);
  expect(holding(histories, '"firstLaunchedAt"')).toEqual(['workflowExecutionStartedEventAttributes']);
  const steps = histories[0].events.flatMap(
    (event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? [],
  );
  const first = steps.filter((name) => !['publish', 'deliver'].includes(name)).slice(2, 8);
  expect(first).toEqual(['orient', 'actorTurn', 'criticTurn', 'enforce', 'scribeTurn', 'notePause']);
  expect(sizesOf(histories).reduce((total, { bytes }) => total + bytes, 0) / 3).toBeLessThan(28_000);
  expect(await replayAll(histories)).toEqual(histories.map(() => undefined));
});

test('on a cluster only what has changed is stored, and another machine reads the whole snapshot from it', async () => {
  const cluster = await startCluster();
  onTestFinished(cluster.end);
  const run = night({
    home: scratchHome({ TEMPORAL_ADDRESS: cluster.address }),
    script: {
      actor: async ({ n, name, gate, fail }) => {
        await gate(name === 'first' ? `actor-${n}` : 'fallback');
        if (name === 'first' && n === 7) fail("You've hit your usage limit. Try again in 3 hours.");
      },
    },
    config: (agent) => ({
      roles: { actor: { fallback: [agent('second')] }, critic: agent('second'), scribe: agent('second') },
    }),
  });
  await run.ouroboros('run', '--max-iterations', '7');
  const { found } = await until(
    async () => (await listRemoteRuns({ address: cluster.address, namespace: 'default' }))[0],
  );
  async function isReadWhole() {
    await vi.waitFor(async () => {
      const { temporal, ...snapshot } = JSON.parse(JSON.stringify(snapshotOf(run.view())));
      expect({ ...(await found.read()).view, temporal: undefined }).toEqual(snapshot);
    }, POLL);
  }

  for (const n of [1, 2, 3, 4, 5, 6, 7]) {
    await run.reached(`actor-${n}`);
    await isReadWhole();
    run.open(`actor-${n}`);
  }
  // The workflow does not learn of this until the turn is over.
  await run.reached('fallback');
  await isReadWhole();
  run.open('fallback');
  const handle = cluster.client.workflow.getHandle(run.launch().workflowId);
  await handle.result();
  await isReadWhole();

  const histories = await executionsOf(cluster.client, handle.workflowId);
  expect(histories.length).toBeGreaterThan(1);
  // The host sends a whole snapshot at first, and again only if an execution ended before it got the last change.
  const sent = (text) => holding(histories, text).filter((type) => type.startsWith('activityTaskCompleted')).length;
  expect(sent('"firstLaunchedAt"')).toBeLessThanOrEqual(histories.length + 1);
  expect(sent('"delta"')).toBeGreaterThan(sent('"firstLaunchedAt"'));
  expect(Object.keys((await handle.describe()).memo).sort()).toEqual(['digest', 'launch', 'ownerKey', 'snapshot']);
  expect(await replayAll(histories)).toEqual(histories.map(() => undefined));
});

test('in a history that has grown long, what a step writes to the journal adds no more to it', async () => {
  const cluster = await startCluster();
  onTestFinished(cluster.end);
  const run = night({
    home: scratchHome({ TEMPORAL_ADDRESS: cluster.address }),
    script: { actor: ({ name, gate, fail }) => gate(name).then(() => fail("You've hit your usage limit.")) },
    config: (agent) => ({ roles: { actor: { fallback: [agent('second')] } } }),
  });
  await run.ouroboros('run');
  await run.reached('first');
  const handle = cluster.client.workflow.getHandle(run.launch().workflowId);
  const open = async () => (await handle.describe()).raw.pendingActivities.map(({ activityType }) => activityType.name);
  await until(async () => compacted((await handle.describe()).memo).snapshot.turn && (await open()).length === 2);

  while ((await handle.describe()).historyLength < 2000)
    await Promise.all(Array.from({ length: 50 }, () => handle.signal('unheard of')));
  run.open('first');
  await run.reached('second');

  await expect.poll(open, POLL).toEqual(['actorTurn']);
  await run.ouroboros('stop', '--now');
});
