import { expect, test } from 'vitest';
import { scratchHome } from '../../support/host.ts';
import { night } from '../../support/night.ts';
import { reboot } from '../../support/outage.ts';
import { until } from '../../support/scratch.ts';
import { livingAgents } from '../crashes/support.ts';
import { backlog, boxes } from './support.ts';

/** Every task's first turn waits at a gate with the task's name. */
const GATED = {
  actor: async ({ task, n, write, gate }) => {
    if (n === 1) await gate(task);
    write(`${task}-${n}.txt`, `${task}\n`);
  },
};

async function isClosed(run, id) {
  const { status } = await (await run.home.client()).workflow.getHandle(run.viewOf(id).temporal.workflowId).describe();
  return status.name !== 'RUNNING';
}

test('a limit that one task meets holds for all, and outlasts a turn that was under way', async () => {
  const run = backlog(boxes('meets', 'busy', 'later'), {
    script: {
      actor: async ({ task, again, write, gate, fail }) => {
        if (task !== 'later' && again === 0) await gate(task);
        if (task === 'meets' && again === 0) fail("You've hit your usage limit. Try again in 5 hours.");
        write(`${task}.txt`, `${task}\n`);
      },
    },
  });
  await run.start('--parallel', '2');
  await Promise.all([run.reached('meets'), run.reached('busy')]);
  run.open('meets');
  await run.when(({ blocks }) => blocks.length > 0);
  run.open('busy');

  await run.when(({ waiting }) => waiting);
  expect(await run.status()).toMatchObject({ state: 'waiting', blocked: [{ reason: 'limit' }] });
  expect(run.calls()).toHaveLength(2);

  // The tasks wait on timers, so their workflows end only if they are told.
  await run.ouroboros('stop', '--now');
  expect(run.states()).toEqual({ meets: 'queued', busy: 'queued', later: 'queued' });
  for (const id of ['meets', 'busy']) await until(() => isClosed(run, id));

  await run.start('--parallel', '2');
  await run.ended();
  expect(run.states()).toEqual({ meets: 'done', busy: 'done', later: 'done' });
});

test('pause, steer, stop and undo work on the whole and on one task', async () => {
  const run = backlog(boxes('one', 'two', 'skipped', 'three', 'four'), {
    script: {
      ...GATED,
      critic: ({ task, n, prompt }) => ({
        verdict: n === 1 && task !== 'three' && task !== 'skipped' ? 'continue' : 'done_accepted',
        reason: 'It is sound.',
        met: [...prompt.matchAll(/\[open: ([\w-]+)\]/g)].map(([, id]) => id),
      }),
    },
  });
  await run.start('--parallel', '2');
  await Promise.all([run.reached('one'), run.reached('two')]);
  await run.ouroboros('pause');
  await run.ouroboros('steer', 'Use plain words.');
  await run.when(() => run.viewOf('one').steering.length > 0);
  await run.ouroboros('steer', 'one', 'Mind the gap.');
  await run.ouroboros('stop', 'night.two', '--now');
  await run.ouroboros('stop', 'skipped');
  await run.ouroboros('steer', 'Keep it short.', '--run', 'night.four');
  expect(await run.attempt(['pause', 'four'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('has not started'),
  });
  await run.when(() => run.viewOf('one').pause);
  run.open('one');

  await run.when(({ pause }) => pause === 'paused');
  expect(run.states()).toEqual({ one: 'running', two: 'failed', skipped: 'failed', three: 'queued', four: 'queued' });
  expect(run.task('two').reason).toBe('You stopped it.');
  expect(run.turns('one')).toHaveLength(1);

  await run.ouroboros('resume');
  await Promise.all([run.reached('three'), run.reached('four')]);
  expect(run.turns('one')[1].prompt).toMatch(/Use plain words\..*Mind the gap\./s);
  expect(run.turns('three')[0].prompt).toContain('Use plain words.');
  expect(run.turns('three')[0].prompt).not.toMatch(/Mind the gap|Keep it short/);
  expect(run.turns('four')[0].prompt).toContain('Keep it short.');

  await run.ouroboros('stop');
  await run.when(() => run.viewOf('three').stopping && run.viewOf('four').stopping);
  for (const id of ['three', 'four']) run.open(id);
  expect(await run.ended()).toMatchObject({ reason: 'user' });
  expect(run.states()).toEqual({ one: 'done', two: 'failed', skipped: 'failed', three: 'done', four: 'queued' });

  await run.ouroboros('undo', String(run.task('three').n), 'Too clever.');
  expect(run.read('three-1.txt')).toBeNull();
  expect(run.turns('skipped')).toEqual([]);
  for (const id of ['two', 'skipped']) run.open(id);
  await run.start('--max-iterations', '1');
  expect(await run.ended()).toMatchObject({ reason: 'max_iterations' });
  expect(run.view().backlog.worked).toBe(1);
  await run.start();
  await run.ended();
  expect(run.turns('three')[1].prompt).toContain('Too clever.');
  expect(run.view().backlog.counts.done).toBe(5);
});

test('a killed host costs no turn, a reboot continues every task, and the tasks of a terminated backlog are stopped', async () => {
  const home = scratchHome();
  const hangOnce = 'if [ -d .git -a ! -e ../at-merge ]; then touch ../at-merge; sleep 600; fi';
  const run = backlog(boxes('one', 'two', 'three', 'four'), { home, script: GATED, config: { checks: [hangOnce] } });
  await run.start('--parallel', '2');
  await Promise.all([run.reached('one'), run.reached('two')]);

  home.kill();
  for (const id of ['one', 'two']) run.open(id);
  await run.ouroboros('resume');
  // The first to finish is merged as it was checked. The second hangs in the merge queue's check.
  await run.reached('merge');
  expect([run.turns('one').length, run.turns('two').length]).toEqual([1, 1]);

  const everyRun = home.launches().map((launch) => ({ home, launch: () => launch }));
  await reboot(home, everyRun);
  await run.ouroboros('resume');
  await run.when(({ backlog }) => backlog.counts.done >= 2);
  expect([run.read('one-1.txt'), run.read('two-1.txt')]).toEqual(['one\n', 'two\n']);
  expect(run.git('status', '--porcelain')).toBe('');

  await run.when(() => livingAgents(run).filter(({ task }) => task === 'three' || task === 'four').length === 2);
  await (await home.client()).workflow.getHandle(run.launch().workflowId).terminate();
  await run.ended();
  expect(livingAgents(run)).toEqual([]);
  for (const id of ['three', 'four']) await until(() => isClosed(run, id));
  expect(run.records()).toHaveLength(run.view().backlog.counts.done);
});

test("a task's id means this checkout's task, though another checkout has a run of that name", async () => {
  const other = night({ config: { run: 'namesake' }, script: { actor: ({ gate }) => gate('turn') } });
  await other.ouroboros('run');
  const run = backlog(boxes('first', 'namesake'), { script: GATED });
  await run.start('--parallel', '1');
  await run.reached('first');
  expect((await run.attempt(['status', 'namesake'])).stderr).toContain('has not started');
  await run.ouroboros('steer', 'namesake', 'Be brief.');

  run.open('first');
  await run.reached('namesake');
  expect(run.turns('namesake')[0].prompt).toContain('Be brief.');
  await run.ouroboros('stop', 'namesake', '--now');
  await run.ended();
  expect(run.states()).toEqual({ first: 'done', namesake: 'failed' });
  expect(other.view()).toMatchObject({ stopped: null, steering: [] });
});
