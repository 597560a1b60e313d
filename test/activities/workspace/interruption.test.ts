import { execSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openBranch } from '../../../activities/workspace/branch/open-branch.ts';
import { addWorktree } from '../../../activities/workspace/branch/worktree.ts';
import { tagAccepted } from '../../../activities/workspace/commit.ts';
import { markReviewed } from '../../../activities/workspace/diff/review.ts';
import { closeTurn } from '../../../activities/workspace/turn-window.ts';
import { BRANCH, CHARTER, kinds, night, project, storyIn } from './story.ts';

/** Puts a git first on PATH that is killed once at each distinct command that changes the checkout. */
function killGit(run, when) {
  const [bin, seen] = ['bin', 'seen'].map((name) => join(run.folder, name));
  for (const folder of [bin, seen]) mkdirSync(folder);
  const real = execSync('command -v git', { encoding: 'utf8' }).trim();
  const script = `#!/bin/sh
    for word; do case $word in update-ref|symbolic-ref|--reset|checkout-index|drop|--no-checkout)
      mark="${seen}/$STEP$word"
      [ -e "$mark" ] || { : > "$mark"; ${when === 'after' ? `"${real}" "$@";` : ''} kill -9 $$; } ;;
    esac; done
    exec "${real}" "$@"`;
  writeFileSync(join(bin, 'git'), script, { mode: 0o755 });
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  let steps = 0;
  /** Repeats a step as Temporal would, and checks that it was in fact interrupted. */
  return async (step) => {
    vi.stubEnv('STEP', String(steps++));
    await expect(step()).rejects.toThrow('SIGKILL');
    for (let tries = 0; tries < 5; tries++) await step().catch((error) => expect(error.message).toContain('SIGKILL'));
    return step();
  };
}

test.each(['before', 'after'])('a night ends the same with git killed %s every change it makes', async (when) => {
  const run = project();
  const repeat = killGit(run, when);
  expect((await repeat(() => openBranch(run.checkout))).continued).toBe(false);
  run.write({ 'mine.txt': 'mine', [CHARTER]: 'Mine' });
  expect(kinds((await repeat(() => run.open('one'))).notes)).toEqual(['charter_edit', 'person_edit']);
  run.sh(`echo a > a.txt; git stash -qu; git switch -qc side; echo x > ${CHARTER}; rm app.txt; git commit -qam Own`);
  const closing = { iteration: 1, turn: 'one', access: 'write', endedAt: Date.now() };
  const { notes } = await repeat(() => closeTurn(run.checkout, closing));
  expect(kinds(notes)).toEqual(['repaired', 'restored', 'repaired']);
  expect((await repeat(() => run.commit())).files).toEqual(['a.txt', 'app.txt']);
  await repeat(() => tagAccepted(run.checkout, 1));
  expect((await repeat(() => run.revert())).commit).toBe(run.git('rev-parse', 'HEAD'));
  expect(await repeat(() => run.record(1))).toBe(run.git('rev-parse', 'HEAD'));
  await repeat(() => markReviewed(run.checkout));

  expect(run.steps()).toEqual(['launch', 'person', 'Own', 'restore', 'work', 'revert', 'memory']);
  expect(run.git('diff', '--name-only', 'main', '--', ':!.ouroboros')).toBe('mine.txt');
  expect(run.git('status', '--porcelain', '--branch')).toBe(`## ${BRANCH}`);
  expect([run.read(CHARTER), run.git('stash', 'list'), run.git('fsck', '--no-dangling')]).toEqual(['Goal\n', '', '']);
});

test('what the user does between a kill and the repeat stands', async () => {
  const run = await night();
  await run.work('echo a > a.txt; echo b > b.txt');
  killGit(run, 'before');
  await expect(run.revert()).rejects.toThrow('SIGKILL');
  await run.passTime(Date.now());
  run.write({ 'a.txt': 'mine' });
  await vi.waitFor(() => run.revert(), { timeout: 60_000 });
  expect([run.read('a.txt'), run.read('b.txt')]).toEqual(['mine', null]);
});

test('a worktree whose making was cut short is finished', async () => {
  const user = project();
  const run = storyIn({ ...user.checkout, dir: join(user.folder, 'tree') }, user.folder);
  killGit(user, 'before');
  await vi.waitFor(() => addWorktree(user.checkout, run.dir, { copy: [] }), { timeout: 60_000 });
  expect([run.steps(), run.status(), run.git('ls-files', 'app.txt')]).toEqual([['launch'], '', 'app.txt']);
});

test.each([
  ['its links', ['tree/.git', 'commondir', 'gitdir']],
  ['the link to the repository', ['commondir']],
])('a worktree that a power cut left without %s is made again', async (_, emptied) => {
  const user = project();
  const run = storyIn({ ...user.checkout, dir: join(user.folder, 'tree') }, user.folder);
  user.git('worktree', 'add', '--quiet', '--no-checkout', '--detach', run.dir);
  for (const file of emptied)
    writeFileSync(join(file.startsWith('tree/') ? user.folder : join(user.dir, '.git/worktrees/tree'), file), '');
  await addWorktree(user.checkout, run.dir, { copy: [] });
  expect([run.steps(), run.status(), run.git('ls-files', 'app.txt')]).toEqual([['launch'], '', 'app.txt']);
  expect(user.git('worktree', 'list').split('\n')).toHaveLength(2);
});
