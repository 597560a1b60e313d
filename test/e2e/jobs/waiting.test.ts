import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { executionsOf, replayAll } from '../../support/histories.ts';
import { scratchHome } from '../../support/host.ts';
import { night } from '../../support/night.ts';
import { freezeEverything, hostProcesses, killAll } from '../../support/outage.ts';
import { ACTOR_ONLY, committedBy } from '../crashes/support.ts';
import { jobProcesses, logShows, TRAIN, waitsAfter } from './support.ts';

const TOKEN = '9fceb02d0ae598e95dc970b74767f19372d61af8';
const files = { 'train.sh': TRAIN, 'train.log': 'old\n', 'input.txt': 'committed\n' };

test('the loop sleeps through a job and the death of its host, repeats nothing, and hands on the result', async () => {
  const home = scratchHome();
  const run = night({
    home,
    files,
    env: { API_TOKEN: TOKEN },
    config: { loop: { product_after: 1, frontier_after: 1 }, stop: { max_stuck: 1 } },
    script: {
      actor: ({ n, sh, write, prompt }) => {
        if (n === 1) {
          write('input.txt', 'as the job began\n');
          const said = sh('ouroboros job start train --wait --timeout 2h -- sh train.sh');
          write('input.txt', 'committed\n');
          return `Subject: Start the training\nEvidence: ${said}`;
        }
        if (n === 2) return `Subject: Look at the training\nEvidence: ${sh('ouroboros job list')}`;
        if (n === 3) write('result.txt', sh(`cat ${/It wrote these, in (\S+):/.exec(prompt)[1]}/out/seen.txt`));
      },
      critic: ({ n }) =>
        n < 3 ? { verdict: 'stuck', reason: 'Nothing changed.', reply: 'Use the result.' } : undefined,
    },
  });
  await run.attempt(['run', '--max-iterations', '4', '--for', '3h'], { env: { GATES: run.folder } });
  await waitsAfter(run, 1);
  expect(await run.status()).toMatchObject({
    state: 'waiting',
    now: 'waiting for a job to end: train',
    jobs: [{ name: 'train', state: 'running', exitCode: null, wait: true, timeoutSeconds: 7200 }],
  });
  expect(await run.ouroboros('status')).toMatch(/Jobs +train has run for .*, of at most 2h\. The loop waits for it/);
  await logShows(run, /\nepoch 2$/);
  expect(run.prompt('critic', 1)).toContain('The loop now sleeps');
  expect(run.prompt('critic', 1)).toMatch(/The run stops in [23]h.*, and ends every job then/);

  await killAll(hostProcesses(home));
  expect(await run.status()).toMatchObject({ state: 'interrupted', jobs: [{ state: 'running' }] });
  await run.ouroboros('up');
  await run.ouroboros('pause');
  await run.when(({ pause }) => pause === 'paused');
  await run.ouroboros('resume');
  await waitsAfter(run, 1);
  expect(run.calls()).toHaveLength(3);

  // Steering gets an iteration at once, and then the wait goes on.
  await run.ouroboros('steer', 'How is it going?');
  await waitsAfter(run, 2);
  expect(run.prompt('actor', 2)).toMatch(/The job "train" \(`sh train.sh`, from iteration 1\) has run for/);

  // It ends while nothing is there to see it.
  await killAll(hostProcesses(home));
  run.open('job');
  await expect.poll(() => jobProcesses(run), { timeout: 60_000 }).toEqual([]);
  expect((await run.status()).jobs).toMatchObject([{ state: 'ended', exitCode: 0 }]);
  await run.ouroboros('up');

  const report = await run.stopped();
  expect(report).toMatchObject({
    stopReason: 'max_iterations',
    jobs: [{ name: 'train', state: 'ended', exitCode: 0, outputs: ['out/', 'train.log'] }],
    waits: [{ reason: 'job' }],
  });
  expect(readFileSync(join(run.folder, 'starts'), 'utf8')).toBe('started\n');
  expect(run.calls()).toHaveLength(12);
  expect(report.iterations.map(({ verdict }) => verdict)).toEqual(Array(4).fill('continue'));
  expect(report.notices.filter(({ n }) => n <= 3)).toEqual([]);

  for (const role of ['actor', 'critic']) {
    expect(run.prompt(role, 3)).toMatch(/exited with code 0 after .*: out\/, train\.log/);
    expect(run.prompt(role, 3)).toContain(`epoch 2\nloss 0.25 with ${TOKEN}\n`);
    expect(run.prompt(role, 4)).not.toContain('loss 0.25');
  }
  expect(run.prompt('actor', 3)).not.toContain('overruled');
  expect(run.read('result.txt')).toBe('as the job began\n');
  expect(run.read('train.log')).toBe('old\n');
  expect(committedBy(run, 'work')).toEqual(['result.txt', 'work-3.txt', 'work-4.txt']);
  expect(committedBy(run, 'person')).toEqual([]);
  expect(readdirSync(report.jobs[0].folder)).toEqual(['out', 'train.log']);

  expect(run.view().jobs[0].end.log).toContain('loss 0.25 with [API_TOKEN]');
  expect(await run.ouroboros('job', 'logs', 'train', '--lines', '1')).toBe('loss 0.25 with [API_TOKEN]');
  expect(await run.ouroboros('logs')).toMatch(/job +train started: sh train.sh[\s\S]*job +train exited with code 0/);
  expect(await run.ouroboros('report')).toMatch(/## Jobs\n\n- `train` exited with code 0/);
  const histories = await executionsOf(await home.client(), run.launch().workflowId);
  expect(await replayAll(histories)).toEqual(histories.map(() => undefined));

  expect(await run.ouroboros('clean')).toContain('Removed the logs and outputs of the jobs');
  expect(readdirSync(join(home.folder, 'runs', run.launch().runId))).not.toContain('jobs');
  expect(await run.ouroboros('job', 'logs', 'train')).toContain('loss 0.25 with [API_TOKEN]');
});

test('a reboot loses a job, and the next round is told; a request outlives the worker', async () => {
  const home = scratchHome();
  const run = night({
    home,
    files,
    config: ACTOR_ONLY,
    script: {
      actor: async ({ n, sh, gate }) => {
        if (n > 1) return;
        await gate('asking');
        sh('ouroboros job start train --wait -- sh train.sh');
      },
    },
  });
  const loop = ['exec', '-f', 'ralph_loop', '-a', 'command', '--max-iterations', '2', '--detach', 'Work.'];
  await run.attempt(loop, { env: { GATES: run.folder } });
  await run.reached('asking');
  await killAll(hostProcesses(home, ['worker']));
  run.open('asking');
  await waitsAfter(run, 1);
  await logShows(run, /epoch 2$/);

  await killAll([...freezeEverything(home, [run]), ...jobProcesses(run)]);
  expect((await run.status()).jobs).toMatchObject([{ state: 'lost', exitCode: null }]);
  await run.ouroboros('resume');

  expect((await run.stopped()).jobs).toMatchObject([{ state: 'lost' }]);
  expect(run.prompt('actor', 1)).toBe('Work.');
  expect(run.prompt('actor', 2)).toMatch(/"train".* was lost after .*as in a reboot.*not started again[\s\S]*epoch 2/);
  expect(readFileSync(join(run.folder, 'starts'), 'utf8')).toBe('started\n');
});

test('the deadline ends a wait, and the job with it', async () => {
  const run = night({
    config: ACTOR_ONLY,
    script: { actor: ({ sh }) => sh('ouroboros job start slow --wait -- sleep 600') },
  });
  await run.ouroboros('run');
  await waitsAfter(run, 1);
  await run.ouroboros('config', 'apply', '--until', new Date(Date.now() + 20_000).toISOString());

  expect(await run.stopped()).toMatchObject({
    stopReason: 'until',
    iterations: [{ verdict: 'continue' }],
    jobs: [{ state: 'ended', ending: 'stopped', detail: 'It ended with the run.' }],
  });
  expect(jobProcesses(run)).toEqual([]);
});

test("a user's flow that is done waits for the job of its last turn", async () => {
  const run = night({
    files: {
      ...files,
      'mine.mjs': "export default { round: ({ ask }) => ask('Start.').then(() => ({ done: true })) };",
    },
    script: { actor: ({ sh }) => sh('ouroboros job start train --wait -- sh train.sh') },
  });
  await run.attempt(['exec', '-f', './mine.mjs', '-a', 'command', '--detach', 'Work.'], { env: { GATES: run.folder } });
  await run.when(({ waiting, stopped }) => waiting?.reason === 'job' || stopped);
  run.open('job');

  expect(await run.stopped()).toMatchObject({ stopReason: 'done', jobs: [{ ending: 'exited', exitCode: 0 }] });
  expect(run.calls()).toHaveLength(1);
  expect(run.view().iterations).toHaveLength(1);
});

test("a user's flow waits between two calls, and its later turns get the result", async () => {
  const flow = `export default { async round({ ask }) {
    await ask('Start.');
    await ask('Look.', { readOnly: true });
    await ask('Finish.');
    return { done: true };
  } };`;
  const run = night({
    files: { ...files, 'mine.mjs': flow },
    script: {
      actor: ({ prompt, sh }) =>
        prompt === 'Start.' ? sh('ouroboros job start train --wait -- sh train.sh 3') : 'Done.',
      critic: () => 'Seen.',
    },
  });
  await run.attempt(['exec', '-f', './mine.mjs', '-a', 'command', '--detach', 'Work.'], { env: { GATES: run.folder } });
  await waitsAfter(run, 0);
  expect(await run.status()).toMatchObject({ state: 'waiting', now: 'waiting for a job to end: train' });
  expect(run.calls()).toHaveLength(1);
  const { waiting } = run.view();
  run.open('job');

  expect((await run.stopped()).stopReason).toBe('done');
  expect(run.view().userFlow.calls[1].since).toBeGreaterThan(waiting.since);
  const [, look, finish] = run.calls().map(({ prompt }) => prompt);
  expect(look).toMatch(/^Look\..*"train".* exited with code 3 .*out\/, train\.log.*loss 0\.25/s);
  expect(finish).toMatch(/^Finish\..*"train".* exited with code 3 /s);
  expect(finish).not.toContain('the next actor gets it too');
});
