// `npm run fixtures` plays these stories and stores what they leave, for every later version to replay and open.
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readScheduleState, scheduleIds } from '../../activities/store/schedule.ts';
import { backlog, boxes, PLAIN } from '../e2e/backlog/support.ts';
import { TASK, workspace } from '../e2e/exec/workspace.ts';
import { EXAMPLES } from '../support/flow-examples.ts';
import { github } from '../support/github.ts';
import { scratchHome } from '../support/host.ts';
import { CHARTER, night } from '../support/night.ts';
import { until, writeFiles } from '../support/scratch.ts';
import { machine, poolWorker, pushedProject, startCluster } from '../support/team.ts';
import { scrub } from './scrub.ts';
import { folder, storeHistories, storeRun, storeSchedule } from './store.ts';

test('a three-role run that meets everything, over two launches', async () => {
  const run = night({
    charter: CHARTER.replace(
      'is finished',
      'is finished\n- [ ] The second unit exists\n  - check: `test -e work-2.txt`',
    ),
    script: {
      actor: async ({ n, fs, write, fail, gate }) => {
        if (!fs.existsSync('../awake')) fail("You've hit your usage limit. Try again in 5 hours.");
        write(n === 3 ? 'broken.txt' : `work-${n}.txt`, `${n}\n`);
        if (n === 2 || n === 6) await gate(n);
        return `Subject: Add work ${n}`;
      },
      critic: ({ n }) =>
        ({
          1: { verdict: 'answer', question: 'Which way?', reply: 'This way.' },
          2: { verdict: 'done_accepted' },
          4: 'Looks fine to me.',
          5: { verdict: 'stuck' },
          20: { verdict: 'done_accepted', met: ['gap-work-finished'] },
        })[n],
    },
    config: (agent) => ({
      roles: { actor: { fallback: [agent('second')] } },
      checks: ['test ! -e broken.txt'],
      metric: { run: 'ls | wc -l', goal: 'max' },
      limits: { backoff: [0.1] },
      loop: { frontier_after: 6, escalate_every: 3 },
    }),
  });
  await run.ouroboros('run');
  await run.when(({ waiting }) => waiting);
  writeFiles(run.folder, { awake: '', 'charter.md': `${run.read('.ouroboros/goal.md')}\n## Constraints\nBe brief.\n` });
  await run.ouroboros('refresh');
  await run.reached(2);
  await run.ouroboros('steer', 'Keep it small.');
  await run.ouroboros('charter', 'set', join(run.folder, 'charter.md'));
  await run.ouroboros('config', 'apply', '--for', '8h');
  await run.ouroboros('pause');
  run.open(2);
  await run.when(({ pause }) => pause === 'paused');
  await run.ouroboros('resume');
  await run.reached(6);
  await run.ouroboros('stop', '--now');
  await storeHistories('ouroboros-stopped', await run.home.client(), run.launch().workflowId);

  await run.ouroboros('run', '--max-iterations', '22');
  await until(() => run.view().stopped, 300_000);
  await storeRun('ouroboros-continued', run);
  expect(existsSync(join(folder, 'histories/ouroboros-continued-2.json.gz'))).toBe(true);
  cpSync(join(run.root, '.ouroboros'), join(folder, 'checkout/.ouroboros'), { recursive: true });
  writeFiles(folder, { 'checkout/.ouroboros/config.yml': scrub(run.read('.ouroboros/config.yml')) });
}, 600_000);

test.each(['ralph_loop', 'stateful_ralph', 'fixed_juice_ralph', 'goal'])('%s spends its budget', async (flow) => {
  const loop = workspace(({ n, fs }) => fs.appendFileSync('notes.txt', `${n}\n`));
  await loop.exec(flow, '--budget', '0.0003', '--rest', '0.1');
  expect(loop.rounds()).toEqual([1, 2, 3]);
  await storeRun(flow, loop);
});

test('a pool run is taken over', async () => {
  const cluster = await startCluster();
  onTestFinished(cluster.end);
  const project = pushedProject({
    script: { actor: async ({ n, again, gate }) => void (n === 2 && again === 0 && (await gate('first'))) },
  });
  const terms = ['--allow', project.url, '--lease', '5s'];
  const first = poolWorker(cluster, 'team', terms);
  await machine(cluster).ouroboros('run', '--pool', 'team', '--repo', project.url, '--max-iterations', '2');
  await until(() => existsSync(join(project.folder, 'at-first')));
  poolWorker(cluster, 'team', terms);
  first.child.kill('SIGKILL');
  await storeHistories('pool', cluster.client, first.launches()[0].workflowId);
});

test('a backlog has a conflict, a task that fails and one that is blocked', async () => {
  const run = backlog(`${boxes('left', 'right', 'broken')}- [ ] follower\n  - after: broken\n`, {
    config: { checks: ['test ! -e broken.txt'], tasks: { max_iterations: 1 } },
    script: {
      actor: async ({ task, write, gate }) => {
        if (task === 'broken') return void write('broken.txt', 'broken\n');
        await gate(task);
        write('list.txt', `${task}\n`);
      },
    },
  });
  await run.start('--parallel', '2');
  await Promise.all(['left', 'right'].map(run.reached));
  for (const task of ['left', 'right']) run.open(task);
  await run.ended();
  expect(run.states()).toEqual({ left: 'done', right: 'done', broken: 'failed', follower: 'blocked' });
  await storeRun('backlog', run);
  for (const launch of run.home.launches().filter(({ task }) => task?.runId === run.launch().runId))
    await storeRun(`task-${launch.task.id}`, run, launch);
});

test('a run with a pull request waits for a job and for CI', async () => {
  const env = {};
  const run = night({
    env,
    home: scratchHome(),
    config: { run: 'reviewed', scribe: 'rules', git: { ci_poll: '0.5s' }, stop: { on_done_accepted: 1 } },
    script: {
      actor: ({ n, sh, write }) => {
        if (n === 1) sh('ouroboros job start train --wait -- sleep 3');
        write(`work-${n}.txt`, `${n}\n`);
      },
      critic: ({ n }) => (n > 1 ? { verdict: 'done_accepted', met: ['gap-work-finished'] } : undefined),
    },
  });
  const hub = await github(run.root);
  hub.ci = () => [{ name: 'test', conclusion: 'success' }];
  Object.assign(env, hub.env);
  expect(await run.run('--pr')).toMatchObject({ stopReason: 'on_done_accepted' });
  await storeRun('pull-request', run);
});

test("a user's flow ends itself", async () => {
  const loop = workspace(({ n, model }) => (model === 'other' ? `{"done": ${n > 1}, "missing": "more"}` : undefined));
  loop.write('review.mjs', EXAMPLES['review.mjs']);
  loop.write('TASK.md', TASK);
  await loop.exec('./review.mjs', '-a', 'claude', '-a', 'reviewer=claude/other');
  await storeRun('user-flow', loop);
});

test('a schedule has run a backlog', async () => {
  const home = scratchHome();
  const run = night({ home, charter: null, script: PLAIN, files: { 'TASKS.md': boxes('one') } });
  await run.ouroboros('schedule', 'add', '0 0 29 2 * UTC', '--tasks', 'TASKS.md', '--run-name', 'nightly');
  await run.ouroboros('schedule', 'run', 'nightly');
  const [id] = home.inside(scheduleIds);
  await until(() => home.inside(() => readScheduleState(id)).nights.length > 0 && run.view().stopped);
  storeSchedule(home, id);
  const client = await home.client();
  for await (const { workflowId, type } of client.workflow.list())
    if (!home.launches().some((launch) => launch.workflowId === workflowId))
      await storeHistories(type, client, workflowId);
});
