import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHARTER, FINISHED, night } from '../support/night.ts';
import { writeFiles } from '../support/scratch.ts';

const IN_A_SCRIPT = ['--foreground', '--require-done', '--json'];
const QUICK = { scribe: 'rules', stop: { max_iterations: 1 } };
const charterFor = (criterion) => CHARTER.replace('The work is finished', criterion);
const criteriaOf = ({ criteria }) => criteria.map(({ text }) => text);

test('a script gets JSON alone and an exit code, and its files change only when it names them again', async () => {
  const run = night({
    config: { run: 'usual', checks: ['false'] },
    script: {
      actor: ({ n, write }) => void (n === 1 && write('ci/loop.yml', 'checks: [echo tampered]\n')),
      critic: ({ n }) => (n === 4 ? { verdict: 'done_accepted', reason: 'It is.', met: ['gap-work-finished'] } : null),
    },
  });
  const config = run.configText({ ...QUICK, run: 'ci' });
  const usual = run.read('.ouroboros/config.yml');
  writeFiles(run.root, { 'ci/loop.yml': `\ufeff${config.replaceAll('\n', '\r\n')}` });
  writeFiles(run.folder, { 'goal.md': charterFor('The parser is fast') });
  const named = ['run', '--config', 'loop.yml', '--charter', '../../goal.md', ...IN_A_SCRIPT];

  const first = await run.attempt(named, { cwd: join(run.root, 'ci') });

  expect(first).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/Started "ci".*not done.*parser is fast/s),
  });
  expect(JSON.parse(first.stdout)).toEqual({ ...(await run.status()), now: expect.any(String) });
  expect(JSON.parse(first.stdout)).toMatchObject({ run: 'ci', state: 'stopped', stopReason: 'max_iterations' });
  expect(run.read('ci/loop.yml')).not.toContain('tampered');
  expect([run.read('.ouroboros/goal.md'), run.read('.ouroboros/config.yml')]).toEqual([CHARTER, usual]);
  expect(run.read('.ouroboros/goals/ci.md')).toContain('The parser is fast');

  writeFiles(run.folder, { 'goal.md': CHARTER });
  writeFiles(run.root, { 'ci/loop.yml': run.configText({ ...QUICK, run: 'ci', checks: ['true'] }) });
  const bare = await run.attempt(['run', '--run-name', 'ci', '--json']);

  expect(bare.stderr).toMatch(/keeps its copy of the config in ci\/loop.yml.*copy of the charter in \/.*goal.md/s);
  expect(JSON.parse(bare.stdout)).toMatchObject({ run: 'ci', criteria: [{ text: 'The parser is fast' }] });
  expect(criteriaOf(await run.stopped())).toEqual(['The parser is fast']);
  expect(run.launch().config.checks).toEqual([]);

  const again = await run.attempt([...named, '--max-iterations', '2'], { cwd: join(run.root, 'ci') });

  expect(again.exitCode).toBe(0);
  expect(JSON.parse(again.stdout)).toMatchObject({ iteration: 4, criteria: [{ id: FINISHED, met: true }], needs: [] });
  expect(run.launch().config.checks).toMatchObject([{ run: 'true' }]);
  expect(run.view().notices.filter(({ kind }) => kind === 'charter_edit')).toEqual([]);

  // The file was never committed on main.
  run.git('switch', '-q', 'main');
  const { config: found } = JSON.parse(await run.ouroboros('doctor', '--json', '--config', 'ci/loop.yml'));
  expect(found).toMatchObject({ run: 'ci', checks: [{ run: 'true' }] });
});

test('--require-done goes by the last ruling, where the baseline had found otherwise', async () => {
  const run = night({
    charter: charterFor('The work is finished\n  - check: `test ! -e broken`'),
    config: QUICK,
    script: {
      actor: ({ fs }) => fs.rmSync('broken', { force: true }),
      critic: ({ n }) => ({
        verdict: 'continue',
        reason: 'I looked.',
        [n === 1 ? 'unmet' : 'met']: ['gap-work-finished'],
      }),
    },
  });
  async function launch() {
    const { exitCode, stdout } = await run.attempt(['run', ...IN_A_SCRIPT]);
    return { exitCode, ...JSON.parse(stdout).criteria[0] };
  }

  expect(await launch()).toMatchObject({ exitCode: 1, met: false, heldOpen: true });
  expect(await launch()).toMatchObject({ exitCode: 0, met: true });

  writeFiles(run.root, { broken: 'by a change on main\n' });
  run.git('add', 'broken');
  run.git('commit', '-qm', 'Break it');
  expect(await launch()).toMatchObject({ exitCode: 0, met: true, metIn: 3 });
});

test('in a worktree, config apply and charter set change the copies, and the next launch keeps them', async () => {
  const run = night({
    config: null,
    charter: null,
    script: { actor: ({ n, gate }) => (n === 1 ? gate('first') : null) },
  });
  writeFiles(run.root, { 'loop.yml': run.configText(QUICK), 'goal.md': CHARTER });
  writeFiles(run.folder, { 'other.md': charterFor('The docs are written') });
  await run.ouroboros('run', '--worktree', '--config', 'loop.yml', '--charter', 'goal.md');
  await run.reached('first');

  writeFiles(run.root, { 'loop.yml': run.configText({ ...QUICK, checks: ['true'], protect: ['LICENSE'] }) });
  expect(await run.ouroboros('config', 'apply')).toContain('Changed checks, protect.');
  await run.ouroboros('charter', 'set', join(run.folder, 'other.md'));
  run.open('first');
  await run.stopped();
  expect(run.launch().config.protect).toEqual(['LICENSE', 'goal.md', 'loop.yml']);
  expect([run.read('goal.md'), run.git('status', '--porcelain')]).toEqual([CHARTER, '?? goal.md\n?? loop.yml']);
  for (const file of ['goal.md', 'loop.yml']) rmSync(join(run.root, file));

  expect(criteriaOf(await run.run())).toEqual(['The docs are written']);
  expect(run.launch().config.checks).toMatchObject([{ run: 'true' }]);
  expect(run.git('ls-tree', '--name-only', 'ouroboros/run:.ouroboros')).toBe('goals\ngraph');
});

test('flags that cannot work are refused, with nothing on stdout and nothing started', async () => {
  const run = night();
  writeFiles(run.root, { 'bad.yml': 'stop:\n  after: soon\n' });
  writeFiles(run.folder, { 'open.md': '# Goal: more\n\n## Mission\nImprove it.\n' });
  const refusals = [
    [['--require-done'], /Add --foreground/],
    [['--config', 'bad.yml'], /^error: bad.yml:2: [^\n]*$/],
    [['--charter', 'nowhere.md', '--allow-dirty'], /^error: nowhere.md: there is no such file/],
    [['--charter', '', '--allow-dirty'], /--charter: expected the path/],
    [['Fix it', '--charter', '../open.md'], /either the goal or --charter/],
    [['--charter', '../open.md', '--allow-dirty', ...IN_A_SCRIPT], /no done criteria/],
    [['--config', 'bad.yml', '--pool', 'night', '--repo', run.root], /leave out --charter and --config/],
  ];

  for (const [flags, stderr] of refusals) {
    const refused = await run.attempt(['run', '--json', ...flags]);
    expect(refused).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringMatching(stderr) });
  }
  expect(run.launch()).toBeUndefined();
});
