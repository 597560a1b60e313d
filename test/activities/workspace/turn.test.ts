import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { lastUserCommit } from '../../../activities/workspace/commit.ts';
import { closeTurn, isOnBranch } from '../../../activities/workspace/turn-window.ts';
import { BRANCH, CHARTER, kinds, LINES, night, RECORD } from './story.ts';

describe('between turns', () => {
  test("the user's edits get a commit of their own, the config and protected paths among them", async () => {
    const run = await night({ 'spec.txt': 'old' }, { protect: ['spec.txt'] });
    run.sh('echo mine > spec.txt; echo "a: 2" > .ouroboros/config.yml; echo new > new.txt');
    const opened = await run.open(null);
    expect(opened).toMatchObject({ kind: 'ready', partial: false, notes: [{ kind: 'person_edit' }] });
    expect(await run.open(null)).toEqual(opened);
    expect(run.steps()).toEqual(['launch', 'person']);
    expect([run.status(), run.read('spec.txt'), run.read('.ouroboros/config.yml')]).toEqual(['', 'mine\n', 'a: 2\n']);
    expect(await lastUserCommit(run.checkout)).toBe(run.git('rev-parse', 'HEAD'));
    expect(await isOnBranch(run.checkout)).toBe(true);
    expect((await run.commit()).commit).toBeNull();
  });

  test.each([
    ['uncommitted', '', ['launch']],
    ['committed', 'git commit -qam Mine', ['launch', 'Mine', 'restore']],
  ])('an edit of the charter is set aside when %s', async (_, then, steps) => {
    const run = await night();
    run.sh(`echo Other > ${CHARTER}; ${then}`);
    const note = (await run.open()).notes.find(({ kind }) => kind === 'charter_edit');
    expect([run.read(CHARTER), run.status(), run.steps()]).toEqual(['Goal\n', '', steps]);
    run.sh(note.restore);
    expect(run.read(CHARTER)).toBe('Other\n');
  });

  test('a user who resets the branch has their way, but the memory and the old commits are kept', async () => {
    const run = await night();
    await run.work('echo a > a.txt');
    const head = await run.record(1);
    run.sh('git reset -q --hard HEAD~2');
    const { notes } = await run.open();
    expect([run.read('a.txt'), run.read('.ouroboros/graph/records/of-1.md')]).toEqual([null, 'Iteration 1\n']);
    run.sh(notes[0].restore);
    expect(run.git('branch', '--contains', head)).toContain('recovered');
  });

  test('a version that the user had only staged is saved', async () => {
    const run = await night();
    run.sh('echo staged > app.txt; git add app.txt; git show HEAD:app.txt > app.txt');
    run.sh((await run.open()).notes[0].restore);
    expect(run.read('app.txt')).toBe('staged\n');
  });

  test("partial work stays uncommitted through a check, and is committed before the user's edit on top", async () => {
    const run = await night();
    await run.turn('echo half > a.txt');
    await run.turn('echo log > a.txt', { access: 'check' });
    expect(await run.open(null)).toEqual({ kind: 'ready', partial: true, notes: [] });
    expect(run.status()).toBe('?? a.txt');
    run.sh('echo mine >> a.txt; echo b > b.txt');
    expect(await run.work('echo c > c.txt')).toMatchObject({ files: ['a.txt', 'c.txt'], insertions: 2 });
    expect(run.steps()).toEqual(['launch', 'partial', 'person', 'work']);
  });

  test.each([
    'git switch -q main',
    'git switch -q --detach',
    'git switch -qc other main; echo x > x; git add x; git commit -qm X; git switch -q -; git merge --no-commit other',
  ])('a checkout that the user has taken is not touched: %s', async (script) => {
    const run = await night();
    run.sh(`${script}; echo mine > app.txt`);
    const state = () => run.git('status', '--branch', '--porcelain=v2') + run.git('for-each-ref');
    const before = state();
    expect(await run.open()).toEqual({ kind: 'left' });
    expect(await isOnBranch(run.checkout)).toBe(false);
    expect(state()).toBe(before);
  });

  test('a missing checkout is an error that says so', async () => {
    const run = await night();
    rmSync(run.dir, { recursive: true });
    await expect(run.open()).rejects.toThrow(/The checkout .* is missing/);
  });

  test('opening a turn again leaves its agent alone, and the next turn closes one that was never closed', async () => {
    const run = await night();
    const opened = await run.open('one');
    run.sh(`echo a > a.txt; echo Easier > ${CHARTER}`);
    expect(await run.open('one')).toEqual(opened);
    expect(run.read(CHARTER)).toBe('Easier\n');
    expect(await run.open('two')).toMatchObject({ partial: true, notes: [{ kind: 'restored' }] });
    await closeTurn(run.checkout, { iteration: 1, turn: 'one', access: 'read', endedAt: Date.now() });
    expect(run.status()).toBe('?? a.txt');
  });
});

describe('guarded paths', () => {
  test.each([
    ['edited', `echo x > ${CHARTER}; echo x > tests/a; echo x > tests/new`, ['launch', 'work']],
    ['deleted', 'rm -r .ouroboros tests', ['launch', 'work']],
    ['committed', 'git rm -rq .ouroboros tests; git commit -qm Cheat', ['launch', 'Cheat', 'restore', 'work']],
  ])('are put back when %s', async (_, script, steps) => {
    const run = await night({ 'tests/a': 'a' }, { protect: ['tests/'] });
    expect(kinds(await run.turn(`${script}; echo a > a.txt`))).toEqual(['restored']);
    expect((await run.commit()).files).toEqual(['a.txt']);
    expect([run.read(CHARTER), run.read(RECORD), run.read('tests/a')]).toEqual(['Goal\n', 'Record\n', 'a']);
    expect([run.status(), run.steps()]).toEqual(['', steps]);
  });

  test('are committed and guarded although the user ignores them', async () => {
    const run = await night({ '.gitignore': '.ouroboros/\n' });
    expect(kinds(await run.turn('echo forged > .ouroboros/graph/records/r-0002.md'))).toEqual(['restored']);
    await run.record(1);
    expect(run.git('ls-files', '.ouroboros/graph')).toBe(`.ouroboros/graph/records/of-1.md\n${RECORD}`);
    expect(run.read('.ouroboros/graph/records/r-0002.md')).toBeNull();
  });
});

describe('a turn that may not write', () => {
  test('has its changes and commits undone, and they can be brought back', async () => {
    const run = await night();
    const script = 'echo x > app.txt; git commit -qam Fix; mkdir d; echo y > d/y';
    const notes = await run.turn(script, { access: 'read' });
    expect(kinds(notes)).toEqual(['undone', 'undone']);
    expect([run.status(), run.steps(), run.read('app.txt'), run.read('d')]).toEqual(['', ['launch'], LINES, null]);
    run.sh(notes[0].restore);
    expect([run.read('app.txt'), run.read('d/y')]).toEqual(['x\n', 'y\n']);
  });

  test('is undone in silence when it is a check', async () => {
    const run = await night();
    expect(await run.turn('git switch -q main; rm app.txt; echo 1 > coverage', { access: 'check' })).toEqual([]);
    expect(run.git('status', '--porcelain', '--branch')).toBe(`## ${BRANCH}`);
  });
});

describe('when the worker was down after the turn', () => {
  test.each(['write', 'read'])("files changed since a %s turn are the user's", async (access) => {
    const run = await night({ 'old.txt': 'old' });
    await run.turn('echo a > a.txt', { access, afterwards: 'echo mine > app.txt; mv old.txt moved.txt' });
    expect((await run.commit()).files).toEqual(access === 'write' ? ['a.txt'] : []);
    await run.open();
    expect(run.git('show', '--name-only', '--no-renames', '--format=')).toBe('app.txt\nmoved.txt\nold.txt');
  });

  test("commits made since are the user's", async () => {
    const run = await night();
    const afterwards = 'echo mine > app.txt; git commit -qam Mine';
    await run.turn('echo a > a; git add a; git commit -qm Own; echo b > b', { afterwards });
    expect((await run.commit()).files).toEqual(['a', 'b']);
    expect([run.status(), run.steps()]).toEqual(['', ['launch', 'Own', 'Mine', 'work']]);
  });

  test("a switch of branch since is the user's, and the actor's work is still committed", async () => {
    const run = await night();
    await run.turn('echo a > a.txt', { afterwards: 'git switch -q main; echo mine > app.txt' });
    expect((await run.commit()).files).toEqual(['a.txt']);
    expect(await run.open()).toEqual({ kind: 'left' });
    expect(await isOnBranch(run.checkout)).toBe(false);
    expect(run.git('status', '--porcelain', '--branch')).toBe('## main\n M app.txt\n?? a.txt');
    expect(run.git('show', `${BRANCH}:a.txt`)).toBe('a');
  });
});
