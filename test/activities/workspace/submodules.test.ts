import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openBranch } from '../../../activities/workspace/branch/open-branch.ts';
import { addWorktree, removeWorktree } from '../../../activities/workspace/branch/worktree.ts';
import { describeChanges } from '../../../activities/workspace/diff/review.ts';
import { git, makeRepository } from '../../support/scratch.ts';
import { kinds, project, storyIn } from './story.ts';

const SUBMODULE = ['-c', 'protocol.file.allow=always', 'submodule', '-q'];

/** A project with the submodule `lib`, which has the submodule `inner`. */
function withSubmodules(settings) {
  const user = project({}, settings);
  const inner = makeRepository(join(user.folder, 'inner'), { 'deep.txt': 'Deep\n' });
  const library = makeRepository(join(user.folder, 'library'), { 'lib.txt': 'Library\n', 'notes.txt': 'Notes\n' });
  for (const [dir, url, path] of [
    [library, inner, 'inner'],
    [user.dir, library, 'lib'],
  ]) {
    git(dir, ...SUBMODULE, 'add', url, path);
    git(dir, 'commit', '-qm', 'Add a submodule');
  }
  user.git(...SUBMODULE, 'update', '--init', '--recursive');
  return user;
}

async function inWorktree(user) {
  const run = storyIn({ ...user.checkout, dir: join(user.folder, 'tree') }, user.folder);
  await addWorktree(user.checkout, run.dir, { copy: [] });
  await run.turn(`git ${SUBMODULE.join(' ')} update --init --recursive`, { access: 'check' });
  return run;
}

test("uncommitted edits in submodules are the iteration's change, shown to the critic and reverted with it", async () => {
  const run = withSubmodules();
  await openBranch(run.checkout);
  run.write({ 'lib/notes.txt': 'Mine\n' });
  const branch = run.git('-C', 'lib', 'rev-parse', 'main');

  const notes = await run.turn('echo Broken > lib/lib.txt; echo New > lib/new.txt; echo Worse > lib/inner/deep.txt');
  expect(notes).toMatchObject([{ kind: 'submodule', text: expect.stringMatching(/lib .* on no remote/) }]);
  expect(await run.commit()).toMatchObject({ files: ['lib'], product: true });
  const { text } = await describeChanges(run.checkout, 10_000);
  expect(text.match(/^\+\w+$/gm).sort()).toEqual(['+Broken', '+New', '+Worse']);

  const { restore } = await run.revert();
  const files = ['lib/lib.txt', 'lib/new.txt', 'lib/inner/deep.txt', 'lib/notes.txt'];
  expect(files.map(run.read)).toEqual(['Library\n', null, 'Deep\n', 'Mine\n']);
  expect([(await run.open(null)).notes, run.git('-C', 'lib', 'rev-parse', 'main')]).toEqual([[], branch]);
  run.sh('git submodule -q foreach --recursive "git reflog expire --expire=now --all; git gc -q --prune=now"');
  run.sh(`${restore}; git submodule -q update --no-fetch --recursive`);
  expect(files.map(run.read)).toEqual(['Broken\n', 'New\n', 'Worse\n', 'Mine\n']);
});

test("a critic's or a check's edit in a submodule is undone, and what a check builds there stays", async () => {
  const run = withSubmodules();
  await openBranch(run.checkout);
  expect(kinds(await run.turn('echo Critic > lib/lib.txt', { access: 'read' }))).toEqual(['undone']);
  expect(await run.turn('echo Check > lib/lib.txt; echo Built > lib/lib.o', { access: 'check' })).toEqual([]);
  expect([run.read('lib/lib.txt'), run.read('lib/lib.o')]).toEqual(['Library\n', 'Built\n']);
  expect((await run.work('echo a > a.txt')).files).toEqual(['a.txt']);
});

test.each([
  ["a file with the user's edits", 'echo Agent >> lib/notes.txt', /had uncommitted changes already/],
  ['a credential', 'echo sk-live-0123456789abcdefghij > lib/key.txt', /hold a credential/],
  ['a protected path', 'echo Cheated > lib/inner/deep.txt', /no agent may/],
])('%s in a submodule is reported, and not committed', async (_, script, words) => {
  const run = withSubmodules({
    secrets: [{ name: 'API_KEY', value: 'sk-live-0123456789abcdefghij', sure: true }],
    protect: ['lib/inner/*.txt'],
  });
  await openBranch(run.checkout);
  run.write({ 'lib/notes.txt': 'Mine\n' });
  await run.passTime(Date.now());
  expect(await run.turn(`sleep 0.05; ${script}`)).toMatchObject([{ text: expect.stringMatching(words) }]);
  expect([(await run.commit()).files, run.read('lib/inner/deep.txt')]).toEqual([[], 'Deep\n']);
});

test("the actor's other edits in a submodule stay its own when a protected one is put back", async () => {
  const run = withSubmodules({ protect: ['lib/notes.txt'] });
  await openBranch(run.checkout);
  expect(kinds(await run.turn('echo Cheated > lib/notes.txt; echo Work > lib/lib.txt'))).toEqual([
    'restored',
    'submodule',
  ]);
  expect([(await run.commit()).files, run.steps(), run.read('lib/notes.txt')]).toEqual([
    ['lib'],
    ['launch', 'work'],
    'Notes\n',
  ]);
});

test("commits in a worktree's submodules outlive it, so the merged branch can be checked out", async () => {
  const user = withSubmodules();
  const run = await inWorktree(user);
  await run.work('echo Better > lib/lib.txt; git -C lib commit -qam Better; echo Deeper > lib/inner/deep.txt');
  run.sh('cd lib; git branch side $(git commit-tree -p HEAD -m Side "HEAD^{tree}")');
  await removeWorktree(user.dir, run.dir);

  user.sh('rm -r .ouroboros; git merge -q ouroboros/night; git submodule -q update --no-fetch --recursive');
  expect([existsSync(run.dir), user.read('lib/lib.txt'), user.read('lib/inner/deep.txt')]).toEqual([
    false,
    'Better\n',
    'Deeper\n',
  ]);
  expect(user.git('-C', 'lib', 'log', '--all', '--format=%s')).toContain('Side');
});

test('a worktree stays while it has the only copy of a submodule commit', async () => {
  const user = withSubmodules();
  user.sh('git submodule -q deinit --force lib; rm -r .git/modules');
  const run = await inWorktree(user);
  const [{ text }] = await run.turn('git -C lib commit -q --allow-empty -m Only');
  await run.commit();
  expect(text).toContain(join(run.dir, 'lib'));
  for (const dryRun of [true, false])
    await expect(removeWorktree(user.dir, run.dir, { dryRun })).rejects.toThrow(
      /nowhere else.*submodule update --init/,
    );

  user.git(...SUBMODULE, 'update', '--init');
  await removeWorktree(user.dir, run.dir);
  expect(user.git('-C', 'lib', 'log', '--all', '--format=%s')).toContain('Only');
});
