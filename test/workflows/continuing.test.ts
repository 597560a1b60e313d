import { TestWorkflowEnvironment } from '@temporalio/testing';
import { expect, onTestFinished, test } from 'vitest';
import { executionsOf, replayAll } from '../support/histories.ts';
import { scratchHome } from '../support/host.ts';
import { night } from '../support/night.ts';

/** A real server that asks for continue-as-new after every iteration. */
async function impatientServer() {
  const settings = ['limit.historyCount.suggestContinueAsNew=40', 'history.transferProcessorMaxPollRPS=1000'];
  const temporal = await TestWorkflowEnvironment.createLocal({
    server: {
      executable: { type: 'existing-path', path: process.env.OUROBOROS_TEMPORAL_BIN },
      extraArgs: settings.flatMap((setting) => ['--dynamic-config-value', setting]),
    },
  });
  onTestFinished(() => temporal.teardown());
  return temporal;
}

test('a run crosses continue-as-new with nothing lost, and its histories replay', async () => {
  const temporal = await impatientServer();
  const run = night({
    home: scratchHome({ TEMPORAL_ADDRESS: temporal.address }),
    script: {
      actor: async ({ n, name, write, fail, gate }) => {
        if (name === 'first') fail("You've hit your usage limit. Try again in 5 hours.");
        if (n === 1) await gate('first');
        write(n === 3 ? 'broken.txt' : 'PLAN.md', `${n}`);
        return 'Worked a little';
      },
    },
    config: (agent) => ({
      critic: 'rules',
      scribe: 'rules',
      checks: ['test ! -e broken.txt'],
      loop: { product_after: 2 },
      roles: { actor: { fallback: [agent('second')] } },
    }),
  });
  await run.ouroboros('run', '--max-iterations', '3');
  await run.reached('first');
  await run.ouroboros('steer', 'Keep it small.');
  run.open('first');

  const report = await run.stopped();

  // The stop's count, the block, the guarded check, the counter and the steering each crossed at least once.
  expect(report).toMatchObject({ stopReason: 'max_iterations', iterations: [{}, {}, { outcome: 'reverted' }] });
  expect(run.calls('actor').map(({ name }) => name)).toEqual(['first', 'second', 'second', 'second']);
  expect(run.prompt('actor', 2)).toContain('Keep it small.');
  expect(run.prompt('actor', 3)).toContain('the last 2 iterations kept no change');

  const handle = temporal.client.workflow.getHandle(report.temporal.workflowId);
  expect(await handle.result()).toBe('max_iterations');
  const { memo, searchAttributes } = await handle.describe();
  expect(memo).toMatchObject({ launch: run.launch().id, snapshot: { stopped: { reason: 'max_iterations' } } });
  expect(searchAttributes).toMatchObject({
    OuroborosRun: ['run'],
    OuroborosState: ['stopped'],
    OuroborosVerdict: ['reject'],
  });
  const histories = await executionsOf(temporal.client, report.temporal.workflowId);
  expect(histories.length).toBeGreaterThanOrEqual(3);
  expect(await replayAll(histories)).toEqual(histories.map(() => undefined));
});

test('a history is renewed while it is short enough to replay on an overloaded machine', async () => {
  const run = night({ config: { critic: 'rules', scribe: 'rules' } });
  const { temporal } = await run.run('--max-iterations', '7');

  const histories = await executionsOf(await run.home.client(), temporal.workflowId);
  expect(histories.length).toBeGreaterThan(1);
  expect(Math.max(...histories.map(({ events }) => events.length))).toBeLessThan(350);
  expect(await replayAll(histories)).toEqual(histories.map(() => undefined));
});
