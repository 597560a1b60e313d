import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identify } from '../../activities/store/process-identity.ts';
import { fakeClaude } from '../support/fake-claude/install.ts';
import { scratchHome } from '../support/host.ts';
import { night } from '../support/night.ts';
import { scratchFolder } from '../support/scratch.ts';

const ONE_ITERATION = { critic: 'rules', scribe: 'rules', stop: { max_iterations: 1 } };

test('a checkout admits no second run from another home, or after it is renamed', async () => {
  const run = night({ script: { actor: async ({ gate }) => void (await gate('working')) }, config: ONE_ITERATION });
  await run.ouroboros('run');
  await run.reached('working');

  const other = scratchHome();
  const { env } = fakeClaude();
  for (const args of [['run'], ['exec', '-f', 'ralph_loop', '-a', 'claude', '--max-iterations', '1', 'a task']]) {
    const { exitCode, stderr } = await other.ouroboros(args, { cwd: run.root, env });
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/already live.*OUROBOROS_HOME=/)]);
  }
  const renamed = `${run.root}-renamed`;
  renameSync(run.root, renamed);
  const { stderr } = await run.attempt(['run'], { cwd: renamed });
  expect(stderr).toContain(`under its earlier path ${run.root}`);
  expect(run.calls()).toHaveLength(1);

  await run.attempt(stderr.match(/`ouroboros (stop .*)`/)[1].split(' '), { cwd: renamed });
  expect(identify(run.calls()[0].pid)).toBeNull();
  const doctor = async () => (await run.attempt(['doctor'], { cwd: renamed })).stdout;
  await expect.poll(doctor, { timeout: 90_000 }).not.toContain('already live');
});

test("the loop's git has the environment of the launch, which the host lacks", async () => {
  const bin = scratchFolder();
  writeFileSync(join(bin, 'shout'), '#!/bin/sh\nexec tr a-z A-Z\n', { mode: 0o755 });
  const settings = { 'filter.shout.clean': 'shout', 'filter.shout.smudge': 'cat', 'filter.shout.required': 'true' };
  const variables = Object.entries(settings).flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${at}`, key],
    [`GIT_CONFIG_VALUE_${at}`, value],
  ]);
  const run = night({
    files: { '.gitattributes': '*.loud filter=shout\n' },
    script: { actor: ({ write }) => void write('a.loud', 'quiet\n') },
    config: ONE_ITERATION,
    env: { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: '3', PATH: `${bin}:${process.env.PATH}` },
  });
  await run.home.ouroboros(['up']);
  await run.run();
  expect(run.git('show', 'HEAD:a.loud')).toBe('QUIET');
});

test('a new launch repairs what a power cut left of the last one', async () => {
  const run = night({ config: ONE_ITERATION });
  await run.run();
  for (const file of ['HEAD', 'index', `refs/heads/${run.launch().branch}`])
    writeFileSync(join(run.root, '.git', file), '');
  const { iterations, notices } = await run.run();
  expect(iterations.map(({ outcome }) => outcome)).toEqual(['kept', 'kept']);
  expect(notices).toMatchObject([{ kind: 'repaired', text: expect.stringContaining('power cut') }]);
});

test('under a home with a space, a new worktree goes elsewhere and an older one stays where it is', async () => {
  const user = scratchFolder();
  const env = { HOME: join(user, 'no better place') };
  const run = night({ home: scratchHome({}, 'Application Support'), config: ONE_ITERATION, env });
  const runAndClean = async () => {
    await run.run('--worktree');
    await run.ouroboros('clean');
    expect(existsSync(run.launch().dir)).toBe(false);
    return run.launch().dir;
  };
  await run.run('--worktree');
  const { runId } = run.launch();

  env.HOME = user;
  expect(await runAndClean()).toBe(join(run.home.folder, 'worktrees', runId));
  expect(await runAndClean()).toBe(join(user, '.local/state/ouroboros/worktrees', runId));
});
