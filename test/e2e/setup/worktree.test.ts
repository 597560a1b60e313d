import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { night } from '../../support/night.ts';
import { until, writeFiles } from '../../support/scratch.ts';

test('two runs work in worktrees beside the user, continue there, and are cleaned away but for their branches', async () => {
  const run = night({
    files: { 'README.md': 'A project.\n', '.gitignore': '.env\ndeps/\n' },
    script: {
      actor: async ({ n, gate, fs }) => {
        if (n === 1) await gate(process.env.OUROBOROS_RUN);
        fs.appendFileSync('work.txt', `${process.env.OUROBOROS_RUN} ${n} ${fs.readFileSync('.env')}`);
        return 'Subject: Work';
      },
    },
    config: {
      critic: 'rules',
      scribe: 'rules',
      stop: { max_iterations: 1 },
      worktree: { setup: 'mkdir -p deps && echo ran >> deps/setup' },
      checks: ['cat deps/setup >> deps/checks'],
    },
  });
  const launchOf = (name) => run.home.launches().find((each) => each.origin === run.root && each.run === name);
  const ended = (name) => until(() => run.home.view(launchOf(name)).stopped);
  const inWorktree = (name, path) => readFileSync(join(launchOf(name).dir, path), 'utf8');
  writeFiles(run.root, { '.env': 'KEY=1\n', 'README.md': 'Half an edit.\n' });
  const usersState = () => [run.git('status', '--porcelain', '--branch'), run.git('rev-parse', 'HEAD')];
  const before = usersState();

  const started = await run.attempt(['run', '--worktree', '--run-name', 'one']);
  await run.ouroboros('run', '--worktree', '--run-name', 'two');
  await Promise.all([run.reached('one'), run.reached('two')]);

  expect(started.stderr).toContain('without your changes to README.md');
  // The baseline, taken in the worktree after its setup.
  expect(inWorktree('one', 'deps/checks')).toBe('ran\n');
  expect(await run.attempt(['run', '--run-name', 'one'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/^error: The run "one" is already live here.*ouroboros stop/),
  });
  writeFiles(run.root, { 'README.md': 'A whole edit.\n' });
  run.open('one');
  await ended('one');
  await run.ouroboros('run', '--run-name', 'one');
  await ended('one');

  expect(run.git('show', 'ouroboros/one:work.txt')).toBe('one 1 KEY=1\none 2 KEY=1');
  expect(run.git('ls-tree', '--name-only', 'ouroboros/one')).toBe('.gitignore\n.ouroboros\nREADME.md\nwork.txt');
  expect(inWorktree('one', 'deps/setup')).toBe('ran\n');
  expect([...usersState(), run.read('README.md')]).toEqual([...before, 'A whole edit.\n']);

  const [one, two] = [launchOf('one'), launchOf('two')];
  const transcripts = ({ runId }) => existsSync(join(run.home.folder, 'runs', runId, 'turns'));
  const { iterations } = JSON.parse(await run.ouroboros('report', 'one', '--json'));
  expect(await run.ouroboros('clean', '--dry-run')).toMatch(/Would remove the worktree of "one".*"two": it is live/s);
  expect([existsSync(one.dir), transcripts(one)]).toEqual([true, true]);
  writeFiles(one.dir, { 'mine.txt': 'Not committed.\n' });
  expect(await run.ouroboros('clean')).toMatch(/Kept the worktree of "one".*uncommitted changes: mine.txt/);
  rmSync(join(one.dir, 'mine.txt'));
  await run.ouroboros('clean');

  expect([one, two].flatMap((each) => [existsSync(each.dir), transcripts(each)])).toEqual([false, false, true, true]);
  expect(JSON.parse(await run.ouroboros('report', 'one', '--json')).iterations).toEqual(iterations);
  expect(await run.ouroboros('report', 'one', '--html', join(run.folder, 'page.html'))).toContain('Wrote');
  expect(await run.ouroboros('report', 'one')).toContain('ouroboros/one');
  expect((await run.attempt(['logs', 'one', '--turn', '1'])).stderr).toContain('transcript is gone');

  await run.ouroboros('run', '--worktree', '--run-name', 'one');
  run.open('two');
  await Promise.all([ended('one'), ended('two')]);
  expect(run.git('show', 'ouroboros/one:work.txt')).toBe('one 1 KEY=1\none 2 KEY=1\none 3 KEY=1');
  expect(inWorktree('one', 'deps/setup')).toBe('ran\n');
  expect(run.git('show', 'ouroboros/two:work.txt')).toBe('two 1 KEY=1');
});
