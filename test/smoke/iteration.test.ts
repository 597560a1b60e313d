import { expect, test } from 'vitest';
import { FINISHED, night } from '../support/night.ts';

test('a night leaves reviewed commits and a memory on its own branch, and never moves the user’s', async () => {
  const run = night();
  const main = run.git('rev-parse', 'main');

  const report = await run.run('--max-iterations', '2');

  expect(report).toMatchObject({
    run: 'run',
    flow: 'ouroboros',
    branch: 'ouroboros/run',
    state: 'stopped',
    stopReason: 'max_iterations',
  });
  expect(report.iterations).toMatchObject([
    { n: 1, verdict: 'continue', outcome: 'kept', harness: 'command', record: 'r-0002' },
    { n: 2, verdict: 'continue', outcome: 'kept', harness: 'command', record: 'r-0003' },
  ]);
  expect(run.git('rev-parse', 'main')).toBe(main);
  expect(run.git('status', '--porcelain')).toBe('');
  expect(run.git('log', '--format=%s', 'ouroboros/run', '--', 'work-*')).toBe('Add work 2\nAdd work 1');
  expect(run.git('tag')).toBe('ouroboros/run/ok-1\nouroboros/run/ok-2');
  expect(run.prompt('actor', 2)).toContain('Now do unit 2.');
  expect(run.prompt('critic', 2)).toContain('+++ b/work-2.txt');
  expect(run.prompt('critic', 2)).not.toContain('+++ b/work-1.txt');
  await run.ouroboros('mem', 'check');
});

test('a question is answered in the next prompt, a false "done" is refused, and a reject becomes a dead end', async () => {
  const run = night({
    script: {
      actor: ({ n, write }) => {
        if (n === 1) return 'Question: Postgres or SQLite?';
        if (n === 2) return 'Everything is done.';
        if (n === 3) write('README.md', 'Broken.\n');
      },
      critic: ({ n }) =>
        [
          { verdict: 'answer', question: 'Postgres or SQLite?', reply: 'Use SQLite.' },
          { verdict: 'done_accepted', reason: 'The actor says so.' },
          { verdict: 'reject', reason: 'It wipes the README.' },
          { verdict: 'done_accepted', met: ['gap-work-finished'] },
        ][n - 1],
    },
    config: { stop: { on_done_accepted: 1 } },
  });

  const report = await run.run();

  expect(report.iterations.map(({ verdict, outcome }) => `${verdict} ${outcome}`)).toEqual([
    'answer unchanged',
    'done_rejected unchanged',
    'reject reverted',
    'done_accepted kept',
  ]);
  expect(run.prompt('actor', 2)).toContain('Use SQLite.');
  expect(run.prompt('actor', 3)).toContain(`"Done" is refused, because these criteria are not met: ${FINISHED}`);
  expect(run.read('README.md')).toBe('A project.\n');
  expect(run.read('work-3.txt')).toBeNull();
  expect(run.records()[3]).toMatch(/title: .?Dead end: Work 3/);
  expect(run.prompt('actor', 4)).toMatch(/Dead end: Work 3.*It wipes the README.*`git cherry-pick --no-commit /s);
  expect(report).toMatchObject({ stopReason: 'on_done_accepted', criteria: [{ id: FINISHED, met: true }] });
});
