import { execSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, lstatSync, mkdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openBranch } from '../../../activities/workspace/branch/open-branch.ts';
import { addWorktree, removeWorktree } from '../../../activities/workspace/branch/worktree.ts';
import { gitFolderTime } from '../../../activities/workspace/git/file-clock.ts';
import { closeTurn, isOnBranch } from '../../../activities/workspace/turn-window.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { BRANCH, kinds, LINES, night, project, storyIn } from './story.ts';

vi.mock('node:fs', async (original) => {
  const real = await original();
  return { ...real, lstatSync: vi.fn(real.lstatSync) };
});

const gitVersion = Number(execSync('git version', { encoding: 'utf8' }).match(/2\.(\d+)/)[1]);

describe.each([5000, -5000])('where file times are %i ms ahead of the clock', (ahead) => {
  function skewClock() {
    const now = Date.now;
    const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() - ahead);
    onTestFinished(() => clock.mockRestore());
  }

  test.each(['checkout', 'worktree'])("the actor's and the user's edits are told apart in a %s", async (place) => {
    skewClock();
    const user = project({ 'guarded.txt': 'Guarded\n' }, { protect: ['guarded.txt'] });
    const run = place === 'checkout' ? user : storyIn({ ...user.checkout, dir: `${user.folder}/tree` }, user.folder);
    await (run === user ? openBranch(run.checkout) : addWorktree(user.checkout, run.dir, { copy: [] }));
    await run.open('one');
    run.write({ 'guarded.txt': 'Cheated\n' });
    const endedAt = Date.now();
    await run.passTime(endedAt + ahead + 500);
    run.write({ 'app.txt': 'Mine\n' });

    const { notes } = await closeTurn(run.checkout, { iteration: 1, turn: 'one', access: 'write', endedAt });
    expect([kinds(notes), kinds((await run.open()).notes)]).toEqual([['restored'], ['person_edit']]);
    expect([run.read('guarded.txt'), run.read('app.txt'), run.status()]).toEqual(['Guarded\n', 'Mine\n', '']);
  });
});

test.each([
  ['a stall in the first write', [15_900, 15_100], 5120],
  ['a stall in the second write', [15_100, 15_900], 5120],
  ['a fine clock at the start of a second', [15_000.4, 15_000.4], 5020],
  ['a clock of whole seconds', [15_000, 15_000], 7000],
])('file times are ahead by no more than they may be, with %s', (_, stamps, ahead) => {
  const folder = scratchFolder();
  const clock = vi.spyOn(Date, 'now').mockReturnValue(10_000);
  onTestFinished(() => {
    clock.mockRestore();
    lstatSync.mockReset();
  });
  for (const ctimeMs of stamps) lstatSync.mockReturnValueOnce({ ctimeMs });
  expect(gitFolderTime(folder, 0)).toBe(ahead);
});

describe('for a user who is not root', () => {
  /** Returns a turn in which this process itself plays the agent, since a shell would become root again. */
  async function unprivileged(files, settings) {
    if (process.geteuid() === 0) {
      process.seteuid(65534);
      onTestFinished(() => process.seteuid(0));
    }
    const run = await night(files, settings);
    const chmod = (path, mode) => chmodSync(join(run.dir, path), mode);
    async function turn(play) {
      await run.open('one');
      play();
      const endedAt = Date.now();
      await run.passTime(endedAt);
      return (await closeTurn(run.checkout, { iteration: 1, turn: 'one', access: 'write', endedAt })).notes;
    }
    return { run, chmod, turn };
  }

  test('a change in read-only folders is reverted', async () => {
    const { run, chmod, turn } = await unprivileged({ 'old/kept.txt': 'Kept\n' });
    await turn(() => {
      run.write({ 'new/deep/a.txt': 'a', 'old/kept.txt': 'Changed\n', 'old/b.txt': 'b' });
      for (const folder of ['new/deep', 'new', 'old']) chmod(folder, 0o555);
    });
    await run.commit();
    await run.revert();
    expect([existsSync(join(run.dir, 'new')), run.read('old/kept.txt'), run.status()]).toEqual([false, 'Kept\n', '']);
    expect(statSync(join(run.dir, 'old')).mode & 0o777).toBe(0o555);
    chmod('old', 0o755);
  });

  test('a change cannot be hidden by making it unreadable', async () => {
    const { run, chmod, turn } = await unprivileged({ 'tests/unit/a.txt': 'Guarded\n' }, { protect: ['tests'] });
    const notes = await turn(() => {
      run.write({ 'tests/unit/a.txt': 'Cheated\n', 'app.txt': 'Work\n' });
      for (const path of ['tests/unit/a.txt', 'tests/unit', 'tests', 'app.txt']) chmod(path, 0);
    });
    expect([kinds(notes), run.read('tests/unit/a.txt')]).toEqual([['restored'], 'Guarded\n']);
    expect((await run.commit()).files).toEqual(['app.txt']);
  });

  test('a worktree with a read-only package cache is removed', async () => {
    const { run: user } = await unprivileged({ '.gitignore': 'cache/\n' });
    const tree = join(user.folder, 'tree');
    user.git('worktree', 'add', '-q', '--detach', tree);
    mkdirSync(join(tree, 'cache/module'), { recursive: true });
    chmodSync(join(tree, 'cache'), 0o555);
    await removeWorktree(user.dir, tree);
    expect(existsSync(tree)).toBe(false);
  });
});

test("what Finder and editors leave is nobody's change, and stays on disk", async () => {
  const run = await night({ 'tests/a.txt': 'a' }, { protect: ['tests'] });
  const litter = ['.ouroboros/.DS_Store', '.ouroboros/.goal.md.swp', 'tests/._a.txt', '.DS_Store'];
  const script = `for name in ${litter.join(' ')}; do echo x >> $name; done`;
  for (const access of ['write', 'read']) expect(await run.turn(script, { access })).toEqual([]);
  expect([(await run.open()).notes, (await run.commit()).files]).toEqual([[], []]);

  expect(await run.turn('echo a > a.txt; git add -A; git commit -qm All')).toEqual([]);
  await run.revert();
  expect(run.git('ls-files')).not.toMatch(/DS_Store|swp|\._/);
  expect(litter.map(run.read)).toEqual(litter.map(() => 'x\nx\n'));
});

describe('a stash that names only the last part of its branch, as before git 2.36', () => {
  const STASH = 'echo half > app.txt; git stash store -m "WIP on night: x" $(git stash create); git reset -q --hard';

  test("is taken into the actor's work", async () => {
    const run = await night();
    expect((await run.work(STASH)).files).toEqual(['app.txt']);
    expect(run.git('stash', 'list')).toBe('');
  });

  test("stays the user's if they made it on a branch of that name", async () => {
    const user = project();
    const run = storyIn({ ...user.checkout, dir: join(user.folder, 'tree') }, user.folder);
    await addWorktree(user.checkout, run.dir, { copy: [] });
    expect(await run.turn(`cd "${user.dir}"; git switch -qc mine/night; ${STASH}`)).toEqual([]);
    expect(user.git('stash', 'list')).toContain('WIP on night');
  });
});

test.skipIf(spawnSync('git', ['lfs', 'version']).status !== 0)(
  'a large file that Git LFS stores is committed',
  async () => {
    const run = await night({ '.gitattributes': '*.bin filter=lfs -text\n' });
    const large = (name) => `head -c 30000000 /dev/zero > ${name}`;
    // Until LFS is set up, git would store the whole file.
    expect(kinds(await run.turn(large('early.bin')))).toEqual(['left_out']);
    run.sh('rm early.bin; git lfs install --local --skip-repo');

    expect((await run.work(`${large('model.bin')}; ${large('other.dat')}`)).files).toEqual(['model.bin']);
    expect(run.git('show', 'HEAD:model.bin')).toMatch(/^version https:.*size 30000000$/s);
    await run.work('rm model.bin', 2);
    await run.revert([2]);
    expect([statSync(join(run.dir, 'model.bin')).size, run.status()]).toEqual([30_000_000, '?? other.dat']);
  },
);

describe.skipIf(gitVersion < 46)('with reftable', () => {
  async function withReftable() {
    const run = project();
    run.sh('git refs migrate --ref-format=reftable');
    run.sh('git switch -qc other; echo theirs > app.txt; git commit -qam Theirs; git switch -q main');
    await openBranch(run.checkout);
    await run.work('echo ours > app.txt');
    return run;
  }

  test.each(['cherry-pick other', 'revert --no-edit other', 'merge other', 'rebase other'])(
    'a half-done %s is called off',
    async (command) => {
      const run = await withReftable();
      const notes = await run.turn(`echo kept > kept.txt; git ${command} || true`, { iteration: 2 });
      expect(notes[0].text).toContain(`left a ${command.split(' ')[0]} half done`);
      expect(run.git('for-each-ref', '--include-root-refs', '*_HEAD')).not.toMatch(/CHERRY_PICK|REVERT|REBASE/);
      expect([(await run.commit(2)).files, run.read('app.txt')]).toEqual([['kept.txt'], 'ours\n']);
      expect(run.git('status', '--porcelain', '--branch')).toBe(`## ${BRANCH}`);
    },
  );

  test("the user's half-done cherry-pick is theirs", async () => {
    const run = await withReftable();
    await run.turn('', { afterwards: 'git cherry-pick other || git checkout -q --theirs app.txt; git add app.txt' });
    expect([await isOnBranch(run.checkout), run.read('app.txt')]).toEqual([false, 'theirs\n']);
  });

  test('a stale lock on the tables is removed', async () => {
    const run = await withReftable();
    const lock = join(run.dir, '.git/reftable/tables.list.lock');
    await run.turn(`printf "${LINES}" > app.txt`, { iteration: 2 });
    writeFileSync(lock, '');
    utimesSync(lock, 1, 1);
    expect((await run.commit(2)).files).toEqual(['app.txt']);
  });
});
