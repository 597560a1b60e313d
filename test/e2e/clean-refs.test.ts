import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHARTER, night } from '../support/night.ts';
import { until, writeFiles } from '../support/scratch.ts';
import { backlog, boxes } from './backlog/support.ts';

const STATE = ['base', 'head', 'reviewed', 'snapshot'];

/** A finished run of three iterations, of which the second was rejected. */
async function finishedRun() {
  const run = night({
    script: { critic: ({ n }) => (n === 2 ? { verdict: 'reject', reason: 'It is wrong.' } : undefined) },
    config: { scribe: 'rules', stop: { max_iterations: 3 } },
  });
  await run.run();
  const refs = () =>
    run
      .git('for-each-ref', '--format=%(refname:lstrip=3)', 'refs/ouroboros', 'refs/tags')
      .split('\n')
      .filter(Boolean)
      .map((name) => name.replace(/^run\//, '').replace(/-\w{8}$/, ''))
      .sort();
  const prune = () => {
    run.git('reflog', 'expire', '--expire=now', '--all');
    run.git('gc', '--quiet', '--prune=now');
  };
  return { ...run, refs, prune };
}

test("clean --refs removes a finished run's tags, and leaves what the user or the run's branch needs", async () => {
  const run = await finishedRun();
  const all = run.refs();
  expect(all).toEqual([...STATE, 'ok-1', 'ok-3', 'saved/2-rejected'].sort());

  await run.ouroboros('clean');
  expect(await run.attempt(['clean', '--force'])).toMatchObject({ exitCode: 2 });
  expect(await run.ouroboros('clean', '--refs', '--force', '--dry-run')).toMatch(
    /Would remove 2 tags of "run"\n.*ok-1\n.*ok-3\nWould remove 1 ref of "run" with unmerged or set-aside work/,
  );
  expect(run.refs()).toEqual(all);

  run.git('tag', '--force', 'ouroboros/run/ok-3', 'ouroboros/run/ok-1');
  run.git('tag', 'ouroboros/run/ok-9', 'main');
  run.git('update-ref', 'refs/ouroboros/run/mine', 'main');
  const said = await run.ouroboros('clean', '--refs');
  expect(said).toContain('Removed 1 tag of "run"');
  expect(said).toContain('Kept 2 tags and 1 ref of "run" that the run has no record of making');
  const kept = [...STATE, 'mine', 'ok-3', 'ok-9'];
  expect(run.refs()).toEqual([...kept, 'saved/2-rejected'].sort());
  expect(await run.ouroboros('report')).toContain('To restore it');

  await run.ouroboros('clean', '--refs', '--force');
  run.prune();
  expect(run.refs()).toEqual(kept.sort());
  const report = await run.ouroboros('report');
  expect(report).not.toContain('To restore it');
  expect(report).toContain('removed the saved copies');
  await run.ouroboros('undo', '1');
  await run.ouroboros('land');
  expect(run.git('ls-tree', '--name-only', 'ouroboros-land/run')).toBe('README.md\nwork-3.txt');

  run.setScript({ actor: async ({ n, gate }) => void (n === 5 && (await gate('fifth'))) });
  await run.ouroboros('run');
  await run.reached('fifth');
  const whileLive = run.refs();
  expect(whileLive).toContain('ok-4');
  expect(await run.ouroboros('clean', '--refs', '--force')).toBe('Kept everything of "run": it is live.');
  expect(run.refs()).toEqual(whileLive);
});

test('the last copy of a deleted branch stays until its work is merged, and the run can then start again', async () => {
  const run = await finishedRun();
  await run.ouroboros('land');
  run.git('switch', '--quiet', 'main');
  run.git('branch', '-D', 'ouroboros/run');

  expect(await run.ouroboros('clean', '--refs')).toMatch(/Removed 2 tags.*\nKept 6 refs .* only --force removes/);
  run.prune();
  expect(run.git('show', 'refs/ouroboros/run/head:work-3.txt')).toBe('3');

  run.git('merge', '--quiet', '--ff-only', 'ouroboros-land/run');
  await run.ouroboros('clean', '--refs');
  expect(run.refs()).toEqual(['saved/2-rejected']);
  await run.ouroboros('clean', '--refs', '--force');
  run.prune();
  expect(run.refs()).toEqual([]);

  expect((await run.attempt(['land'])).stderr).toMatch(/branch ouroboros\/run is no longer in \S+\.$/);
  expect((await run.attempt(['undo', '1'])).stderr).toMatch(/^error: The run's branch ouroboros\/run does not exist/);
  expect(await run.ouroboros('report', '--html', join(run.folder, 'page.html'))).toContain('Wrote');
  expect(run.refs()).toEqual([]);

  writeFiles(run.root, { '.ouroboros/goal.md': CHARTER, '.ouroboros/config.yml': run.configText({ scribe: 'rules' }) });
  const { iterations } = await run.run('--max-iterations', '1');
  expect(iterations.at(-1)).toMatchObject({ n: 4, outcome: 'kept' });
  expect(run.view().notices.filter(({ text }) => text.includes('damaged'))).toEqual([]);
  expect(await run.ouroboros('report')).toContain('On the deleted branch');
});

test('a run of the same name in another worktree of the repository keeps its refs', async () => {
  const run = await finishedRun();
  const other = join(run.folder, 'other');
  run.git('switch', '--quiet', 'main');
  run.git('worktree', 'add', '--quiet', other, 'ouroboros/run');
  run.setScript({ actor: ({ gate, write }) => gate('other').then(() => write('other.txt', 'Theirs.\n')) });
  const inOther = (...args) => run.attempt(args, { cwd: other });
  expect(await inOther('run', '--max-iterations', '1')).toMatchObject({ exitCode: 0 });
  await run.reached('other');
  const all = run.refs();

  const said = await run.ouroboros('clean', '--refs', '--force');
  const whileLive = run.refs();
  run.open('other');
  const theirs = run.home.launches().find(({ origin }) => origin === other);
  await until(() => run.home.view(theirs).stopped);
  expect(said).toContain(`a run of that name is live in ${other}`);
  expect(whileLive).toEqual(all);

  run.git('worktree', 'remove', '--force', other);
  run.git('branch', '-D', 'ouroboros/run');
  await run.ouroboros('clean', '--refs', '--force');
  expect(run.refs()).toEqual(expect.arrayContaining([...STATE, 'ok-1']));
  expect(run.refs()).not.toContain('ok-3');
});

test("a backlog's refs go with those of its merged tasks, and a failed task's work stays", async () => {
  const run = backlog(boxes('sound', 'broken'), {
    config: { checks: ['test ! -e broken.txt'], tasks: { max_iterations: 1 } },
  });
  await run.start();
  await run.ended();
  run.git('switch', '--quiet', 'main');
  run.git('merge', '--quiet', 'ouroboros/night');
  run.git('branch', '-D', 'ouroboros/night', run.task('sound').branch);

  await run.ouroboros('clean', 'night', '--refs');

  const left = run.git('for-each-ref', '--format=%(refname)', 'refs/ouroboros', 'refs/tags').split('\n');
  expect(left.filter((name) => !name.startsWith('refs/ouroboros/night.broken/'))).toEqual([]);
  expect(left).toEqual(expect.arrayContaining([expect.stringMatching(/head$/), expect.stringMatching(/rejected/)]));
  expect(await run.ouroboros('report', 'night')).toContain('sound');
});
