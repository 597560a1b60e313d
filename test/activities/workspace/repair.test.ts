import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeRepository } from '../../support/scratch.ts';
import { BRANCH, kinds, LINES, night, RECORD } from './story.ts';

const COMMIT = 'echo a > a.txt; git add -A; git commit -qm Own';
const CONFLICT = 'git switch -qc side main; echo s > app.txt; git commit -qam S; git switch -q -';

test.each([
  ['commits by itself', COMMIT, 'Own'],
  ['commits on a new branch', `git switch -qc feature; ${COMMIT}`, 'Own'],
  ['commits on a detached HEAD', `git switch -q --detach; ${COMMIT}`, 'Own'],
  ['commits, then looks at main', `${COMMIT}; git switch -q main`, 'Own'],
  ['works on main', 'git switch -q main; echo a > a.txt', 'work'],
  ['works on an orphan branch', `git checkout -q --orphan fresh; echo a > a.txt`, 'work'],
  ['amends', 'echo a > a.txt; git add -A; git commit -q --amend -m Amended', 'work'],
  ['resets', 'git reset -q main; echo a > a.txt', 'work'],
  ['stashes', 'echo a > a.txt; git stash -qu', 'work'],
  ['leaves an index.lock', 'echo a > a.txt; touch .git/index.lock', 'work'],
  ["deletes the run's branch", `git switch -q main; git branch -qD ${BRANCH}; echo a > a.txt`, 'work'],
  ['deletes the branch it is on', `git update-ref -d refs/heads/${BRANCH}; echo a > a.txt`, 'work'],
  ['leaves a bisect open', 'git bisect start HEAD main; echo a > a.txt', 'work'],
])('the work of an actor that %s lands on the branch, after the history', async (_, script, last) => {
  const run = await night({ '.env.example': 'KEY=' });
  await run.work('echo first > first.txt');
  const notes = await run.turn(script, { iteration: 2 });
  expect(new Set(kinds(notes))).toEqual(new Set(script === COMMIT ? [] : ['repaired']));
  expect((await run.commit(2)).files).toEqual(['a.txt']);
  expect(run.git('status', '--porcelain', '--branch')).toBe(`## ${BRANCH}`);
  expect([run.steps(), run.git('stash', 'list')]).toEqual([['launch', 'work', last], '']);
  expect(await run.open()).toEqual({ kind: 'ready', partial: false, notes: [] });
});

test('a hard reset is a change like any other, and cannot take the memory', async () => {
  const run = await night();
  await run.work('echo first > first.txt');
  expect(await run.work('git reset -q --hard main', 2)).toMatchObject({ files: ['first.txt'], deletions: 1 });
  expect([run.steps(), run.read(RECORD)]).toEqual([['launch', 'work', 'work'], 'Record\n']);
});

test.each(['merge', 'rebase', 'cherry-pick'])('a half-done %s is called off, and other work kept', async (command) => {
  const run = await night();
  run.sh(CONFLICT);
  await run.work('echo ours > app.txt');
  const notes = await run.turn(`git ${command} side; echo a > a.txt`, { iteration: 2 });
  expect(notes[0].text).toContain(`left a ${command} half done`);
  expect((await run.commit(2)).files).toEqual(['a.txt']);
  expect([run.read('app.txt'), run.status(), (await run.open()).kind]).toEqual(['ours\n', '', 'ready']);
  run.sh(notes[0].restore);
  expect(run.read('app.txt')).toContain('<<<<<<<');
});

test("commits on the user's branch are told of and left there, and their change is carried over", async () => {
  const run = await night();
  const main = run.git('rev-parse', 'main');
  const notes = await run.turn(`git switch -q main; ${COMMIT}`);
  expect((await run.commit()).files).toEqual(['a.txt']);
  expect(run.git('log', '-1', '--format=%s', 'main')).toBe('Own');
  run.sh(notes.find(({ text }) => text.includes('moved the branch main')).restore);
  expect(run.git('rev-parse', 'main')).toBe(main);
});

test('work on another branch that conflicts with the run is set aside', async () => {
  const run = await night();
  await run.work('echo ours > app.txt');
  const [note] = await run.turn('git switch -q main; echo theirs > app.txt', { iteration: 2 });
  expect([(await run.commit(2)).commit, run.read('app.txt')]).toEqual([null, 'ours\n']);
  expect(run.git('show', `${note.restore.split(' ').at(-1)}:app.txt`)).toBe('theirs');
});

test("the user's stashes stay, even one that the actor pops", async () => {
  const run = await night();
  run.sh('echo mine > app.txt; git stash push -qm mine');
  const stashes = run.git('stash', 'list');
  await run.turn('echo a > a.txt; git stash -qu');
  expect(run.git('stash', 'list')).toBe(stashes);
  await run.turn('git stash pop -q');
  expect(run.git('stash', 'list')).toBe(stashes);
});

test("an actor's stash does not carry off the user's .env", async () => {
  const run = await night();
  run.write({ '.env': 'KEY=1' });
  expect((await run.work('echo a > a.txt; git stash -qu')).files).toEqual(['a.txt']);
  expect(run.read('.env')).toBe('KEY=1');
});

test.each([
  ['empty', ''],
  ['staged', 'git -C lib add -A; git -C lib commit -qm In; git add -A'],
  ['committed', 'git -C lib add -A; git -C lib commit -qm In; git add -A; git commit -qm Link'],
])('the files of a nested repository (%s) are committed as files', async (_, then) => {
  const run = await night();
  expect(kinds(await run.turn(`git init -q lib; echo a > lib/a.txt; ${then}`))).toEqual(['repaired']);
  expect((await run.commit()).files).toEqual(['lib/a.txt']);
  expect(run.status()).toBe('');
});

test("the user's own nested repository is left alone", async () => {
  const run = await night();
  makeRepository(join(run.dir, 'mine'));
  await run.work('echo a > a.txt; git add -A');
  await run.revert();
  expect([run.git('-C', 'mine', 'log', '--format=%s'), run.git('ls-files', 'mine')]).toEqual(['Start', '']);
});

test('a moved submodule is a change, which a revert moves back; edits inside it are not touched', async () => {
  const run = await night();
  const library = makeRepository(join(run.folder, 'library'));
  run.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library, 'lib');
  run.write({ 'lib/scratch.txt': 'mine' });
  expect((await run.work('git -C lib commit -q --allow-empty -m Next')).files).toEqual(['lib']);
  await run.revert();
  expect([run.git('-C', 'lib', 'log', '--format=%s'), run.read('lib/scratch.txt')]).toEqual(['Start', 'mine']);
  expect([(await run.open()).notes, run.read('app.txt')]).toEqual([[], LINES]);
});
