import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { identify } from '../../activities/store/process-identity.ts';
import { revertWork } from '../../activities/workspace/revert.ts';
import { Workspace } from '../../activities/workspace/workspace.ts';
import { CHARTER, night } from '../support/night.ts';
import { writeFiles } from '../support/scratch.ts';

const halfway = async ({ n, write, gate }) => {
  write(`work-${n}.txt`, 'half\n');
  if (n === 1) await gate('working');
};

test('run says what it will do and returns; stop ends it after the iteration, and the next run goes on from there', async () => {
  const run = night({
    script: { actor: halfway },
    config: { scribe: 'rules', roles: { actor: { model: 'big', effort: 'high' } } },
  });

  const said = await run.ouroboros('run');
  expect(said).toMatch(/branch +ouroboros\/run\n +actor +command\/big:high\n +critic +command .*\n +scribe +rules/);
  expect(said).toContain('nothing will stop it');
  expect(said).toContain('full access');
  await run.reached('working');
  expect(await run.status()).toMatchObject({ state: 'running', stage: 'actor', iteration: 1, stopReason: null });
  const byAgent = await run.attempt(['stop'], { env: { OUROBOROS_ROLE: 'actor' } });
  expect(byAgent).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('may not run') });
  await run.ouroboros('stop');
  run.open('working');
  expect(await run.stopped()).toMatchObject({ stopReason: 'user', iterations: [{ n: 1, outcome: 'kept' }] });
  expect(existsSync(join(run.home.folder, 'runs', run.launch().runId, 'environment.json'))).toBe(false);

  const followed = await run.ouroboros('run', '--max-iterations', '1', '--foreground');
  expect(followed).toMatch(/from iteration 2[\s\S]*#2 +verdict +continue/);
  expect((await run.report()).iterations.map(({ n }) => n)).toEqual([1, 2]);
  expect(run.prompt('actor', 2)).toContain('Now do unit 2.');
});

test('stop --now ends the agent and holds its work, which the next launch reviews before anything else', async () => {
  const run = night({
    script: {
      actor: halfway,
      critic: ({ n }) => (n === 1 ? { verdict: 'reject', reason: 'It is half done.' } : undefined),
    },
    config: { scribe: 'rules' },
  });
  await run.ouroboros('run');
  await run.reached('working');

  await run.ouroboros('stop', '--now');
  expect(await run.stopped()).toMatchObject({
    iterations: [{ n: 1, verdict: null, outcome: 'held', record: 'r-0002' }],
  });
  expect(identify(run.calls('actor')[0].pid)).toBeNull();
  expect(run.git('show', 'HEAD:work-1.txt')).toBe('half');

  const report = await run.run('--max-iterations', '1');
  expect(run.calls().map(({ role, n }) => `${role} ${n}`)).toEqual(['actor 1', 'critic 1', 'actor 2', 'critic 2']);
  expect(report.iterations.map(({ outcome }) => outcome)).toEqual(['reverted', 'kept']);
  expect(run.read('work-1.txt')).toBeNull();
  expect(run.prompt('actor', 2)).toContain('It is half done.');
});

test('work that was reverted just before a crash and a stop is not held', async () => {
  const run = night({
    script: { critic: ({ fail }) => fail("You've hit your usage limit. Try again in 5 hours.") },
    config: { scribe: 'rules' },
  });
  await run.ouroboros('run');
  await run.when(({ waiting }) => waiting);
  vi.stubEnv('OUROBOROS_HOME', run.home.folder);
  onTestFinished(() => vi.unstubAllEnvs());
  // As far as the step gets before it writes to the journal.
  await revertWork(new Workspace(run.launch()).checkout, {
    iterations: [1],
    iteration: 1,
    subject: 'Revert',
    reason: '',
  });

  await run.ouroboros('stop');

  expect(await run.stopped()).toMatchObject({ iterations: [{ n: 1, verdict: 'reject', outcome: 'reverted' }] });
  expect(await run.ouroboros('report')).toContain('refs/ouroboros/run/saved/');
});

test('held work that the owner has merged is not reviewed again', async () => {
  const run = night({ script: { actor: halfway }, config: { scribe: 'rules' } });
  await run.ouroboros('run');
  await run.reached('working');
  await run.ouroboros('stop', '--now');
  await run.stopped();
  run.git('switch', 'main');
  run.git('merge', 'ouroboros/run');

  const report = await run.run('--max-iterations', '1');

  expect(run.calls().map(({ role, n }) => `${role} ${n}`)).toEqual(['actor 1', 'actor 2', 'critic 2']);
  expect(report.iterations.map(({ outcome }) => outcome)).toEqual(['kept', 'kept']);
});

test('a deadline cuts a limit wait short, and a wait with nothing done is no iteration', async () => {
  const run = night({ script: { actor: ({ fail }) => fail("You've hit your usage limit. Try again in 5 hours.") } });

  expect(await run.run('--for', '3s')).toMatchObject({ stopReason: 'after', iterations: [] });
  expect(run.git('status', '--porcelain')).toBe('');
});

test('a deadline lets the iteration in flight finish, and a charter and config sent during it are kept', async () => {
  const run = night({ script: { actor: halfway }, config: { scribe: 'rules' } });
  expect(await run.ouroboros('run', '--for', '1h')).toMatch(/stops +in 1h \(/);
  await run.reached('working');
  await run.ouroboros('config', 'apply', '--until', '2099-01-01T00:00Z');
  await run.when(({ stops }) => stops.deadline.at === Date.UTC(2099, 0));

  writeFiles(run.folder, {
    'charter.md': `${CHARTER}\n## Constraints\nNo new files.\n`,
    'config.yml': run.configText({ scribe: 'rules', stop: { max_stuck: 7 } }),
  });
  await run.ouroboros('charter', 'set', join(run.folder, 'charter.md'));
  await run.ouroboros('config', 'apply', join(run.folder, 'config.yml'));
  await run.when(({ stops }) => stops.max_stuck === 7);
  // This might be the agent's edit, and a new stop alone does not adopt it.
  writeFiles(run.root, { '.ouroboros/config.yml': run.configText({ scribe: 'rules', stop: { max_stuck: 99 } }) });
  expect(await run.attempt(['config', 'apply', '--for', '0.1s'])).toMatchObject({
    stdout: expect.stringMatching(/^Changed stop.after, stop.until\. /),
    stderr: expect.stringMatching(/only the flags are applied.*That time has passed/s),
  });
  await run.when(({ stops }) => stops.deadline && Date.now() > stops.deadline.at);
  run.open('working');

  expect(await run.stopped()).toMatchObject({
    stopReason: 'after',
    iterations: [{ outcome: 'kept', verdict: 'continue' }],
  });
  expect(run.view().stops.max_stuck).toBe(7);
  expect(run.git('show', 'HEAD:.ouroboros/goal.md')).toContain('No new files.');
  expect(run.git('show', 'HEAD:.ouroboros/config.yml')).toContain('"max_stuck": 7');
  expect(run.git('status', '--porcelain')).toBe('');
});
