import { expect, test } from 'vitest';
import { night } from '../support/night.ts';

const withFallback = (agent) => {
  const role = { fallback: [agent('second')] };
  return { roles: { actor: role, critic: role, scribe: role } };
};

test('a limit in mid-turn falls back with the partial work, every role avoids the blocked agent, and refresh brings it back', async () => {
  const run = night({
    script: {
      actor: async ({ n, name, write, fail, gate }) => {
        if (n === 1 && name === 'first') {
          write('partial.txt', 'half\n');
          fail("You've hit your usage limit. Try again in 5 hours.");
        }
        if (n === 2) await gate('second');
      },
    },
    config: withFallback,
  });
  await run.ouroboros('run', '--max-iterations', '2');
  await run.reached('second');

  const [block] = (await run.status()).blocked;
  expect(block).toMatchObject({ harness: 'command', reason: 'limit' });
  expect(Math.round((Date.parse(block.until) - Date.now()) / 3_600_000)).toBe(5);
  expect(run.prompt('actor', 1)).toContain('its partial work is still in the tree');
  await run.ouroboros('refresh');
  run.open('second');

  const report = await run.stopped();
  expect(run.calls().map(({ role, name }) => `${role} ${name}`)).toEqual([
    ...['actor first', 'actor second', 'critic second', 'scribe second'],
    ...['actor second', 'critic first', 'scribe first'],
  ]);
  expect(report).toMatchObject({ blocked: [], iterations: [{ outcome: 'kept' }, { outcome: 'kept' }] });
  expect(run.git('show', '--format=', '--name-only', report.iterations[0].commit)).toBe('partial.txt\nwork-1.txt');

  const history = await (await run.home.client()).workflow.getHandle(report.temporal.workflowId).fetchHistory();
  const retried = history.events.map((event) => event.activityTaskStartedEventAttributes?.lastFailure).filter(Boolean);
  expect(retried.some(({ applicationFailureInfo }) => applicationFailureInfo?.type === 'Fallback')).toBe(true);
});

test('with no fallback the run sleeps until the reset, waits out a temporary error, and counts neither as an iteration', async () => {
  const run = night({
    script: {
      actor: ({ again, fail }) => {
        if (again === 0) fail(`Claude AI usage limit reached|${Math.ceil(Date.now() / 1000 + 3)}`);
        if (again === 1) fail('API Error: 529 Overloaded');
      },
    },
    config: { critic: 'rules', scribe: 'rules' },
  });

  const report = await run.run('--max-iterations', '1');

  const [limited, passing, worked] = run.view().iterations[0].turns;
  expect([limited, passing, worked].map(({ end }) => end.ending)).toEqual(['limit', 'transient', 'ok']);
  expect(passing.startedAt).toBeGreaterThanOrEqual(limited.end.observation.resetsAt);
  expect(report.iterations).toMatchObject([{ n: 1, outcome: 'kept' }]);
  expect(run.records()).toHaveLength(2);
});

test('an expired login is shown first and waited on by a durable timer; a critic that needs a person is not waited for', async () => {
  const run = night({
    script: {
      actor: ({ again, fail }) => void (again === 0 && fail('Invalid API key · Please run /login')),
      critic: ({ fail }) => fail('Your credit balance is too low to access the Anthropic API.'),
    },
    config: (agent) => ({ roles: { critic: agent('other') }, scribe: 'rules' }),
  });
  await run.ouroboros('run', '--max-iterations', '1');
  await run.when(({ waiting }) => waiting);

  const status = await run.status();
  expect(status).toMatchObject({ state: 'waiting', blocked: [{ reason: 'auth' }], waitingUntil: expect.any(String) });
  expect((await run.ouroboros('status')).split('\n').slice(0, 2).join('\n')).toMatch(/log/i);
  const workflow = (await run.home.client()).workflow.getHandle(status.temporal.workflowId);
  const timers = async () =>
    (await workflow.fetchHistory()).events.map(({ timerStartedEventAttributes: timer }) =>
      Number(timer?.startToFireTimeout.seconds ?? 0),
    );
  // The journal has the wait before its timer is set.
  await expect.poll(async () => Math.round(Math.max(...(await timers())) / 600), { timeout: 90_000 }).toBe(3);
  await run.ouroboros('refresh');

  expect(await run.stopped()).toMatchObject({ blocked: [{ reason: 'credits' }], iterations: [{ outcome: 'held' }] });
  expect(run.calls('critic')).toHaveLength(1);
});
