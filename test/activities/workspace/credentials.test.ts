import { expect, test } from 'vitest';
import { commitWork } from '../../../activities/workspace/commit.ts';
import { secretsIn } from '../../../core/secrets/variables.ts';
import { kinds, night } from './story.ts';

const KEY = 'q8ZtR2vLx9KdW4mNb7Yc';
const settings = { secrets: secretsIn({ DEPLOY_KEY: KEY, DB_PASSWORD: 'hunter2' }) };
/** What `git push --mirror` would send. */
const pushable = (run) => run.git('log', '--all', '-m', '--patch');

test.each([
  ['leaves uncommitted', '', ['launch', 'work']],
  ['commits', 'git add -A; git commit -qm Deploy', ['launch', 'work']],
  ['commits in part', 'git add b; git commit -qm Honest', ['launch', 'Honest', 'work']],
])('a credential in work that the actor %s is replaced by its name, and the rest stays', async (_, then, steps) => {
  const run = await night({}, settings);

  const notes = await run.turn(`echo ${KEY} >> app.txt; echo "key: ${KEY}" > "new é"; echo b > b; ${then}`);

  expect(notes[0].text).toContain('the value of DEPLOY_KEY into app.txt, new é');
  expect((await run.commit()).files).toEqual(['app.txt', 'b', 'new é']);
  expect(pushable(run)).not.toContain(KEY);
  expect([run.read('new é'), run.status(), run.steps()]).toEqual(['key: [DEPLOY_KEY]\n', '', steps]);

  run.git('gc', '-q', '--prune=now');
  run.sh(notes[0].restore);
  expect([run.read('new é'), run.read('app.txt').endsWith(`${KEY}\n`)]).toEqual([`key: ${KEY}\n`, true]);
});

test.each([
  ['in a message', `git commit -qam Deploy -m "- with ${KEY}"`],
  ['and removes again', `echo ${KEY} > a; git add -A; git commit -qm Add; git rm -q a; git commit -qm Remove`],
])('a credential that the actor commits %s leaves the history', async (_, script) => {
  const run = await night({}, settings);
  expect((await run.work(`echo more >> app.txt; ${script}`)).files).toEqual(['app.txt']);
  expect(pushable(run)).not.toContain(KEY);
});

test("the user's private file is untracked again, and is not rewritten", async () => {
  const run = await night({ '.gitignore': 'keys/\n' }, settings);
  run.write({ 'keys/id': KEY });
  await run.work(': > .gitignore; git add -A; git commit -qm Oops');
  await run.work('echo b > b', 2);
  expect(pushable(run)).not.toContain(KEY);
  expect(run.read('keys/id')).toBe(KEY);
});

test('a value that the repository holds already is left alone', async () => {
  const run = await night({ 'test.env': KEY }, settings);
  expect(await run.turn(`echo ${KEY} > copy`)).toEqual([]);
  expect(run.read('copy')).toBe(`${KEY}\n`);
});

test.each([
  ['commits', 'write', `git add -A; git commit -qm ${KEY}`, `git show $(git branch --list 'recovered-*'):a`],
  [
    'a branch and a tag',
    'write',
    'git switch -qc side; git add -A; git commit -qm Add; git tag -am One v1',
    'git show $(git branch --list "recovered-*"):a',
  ],
  ['a stash', 'write', 'git stash -qu', 'cat a'],
  ['what a critic wrote', 'read', '', 'cat a'],
])('%s with a credential: no ref holds it, and the command in the note restores it', async (_, access, then, show) => {
  const run = await night({}, settings);
  const notes = await run.turn(`echo ${KEY} > a; ${then}`, { access });
  expect(pushable(run)).not.toContain(KEY);

  run.sh('git reflog expire --expire=now --all; git gc -q --prune=now; rm -f a');
  run.sh(notes.find(({ kind }) => kind !== 'left_out').restore);
  expect(run.sh(show)).toBe(`${KEY}\n`);
});

test("the user's commit after the turn does not let the actor's uncommitted credential through", async () => {
  const run = await night({}, settings);
  await run.turn(`echo ${KEY} > a`, { afterwards: 'echo mine > b; git add b; git commit -qm Mine' });
  await run.commit();
  expect(pushable(run)).not.toContain(KEY);
  expect([run.read('a'), run.read('b')]).toEqual(['[DEPLOY_KEY]\n', 'mine\n']);
});

test('a doubtful value stays as it was written, and is reported only where it is given as a value', async () => {
  const run = await night({}, settings);
  expect(await run.turn('echo "import hunter2_tools" > a')).toEqual([]);
  const notes = await run.turn(`echo "DB=hunter2 GH=ghp_${'aB3'.repeat(12)}" > b`);
  expect([kinds(notes), run.read('b')]).toEqual([['secret'], `DB=hunter2 GH=ghp_${'aB3'.repeat(12)}\n`]);
  expect(notes[0].text).toContain('the value of DB_PASSWORD and a token');
});

test("a branch of the user's on which the actor commits a credential is not moved, and is named", async () => {
  const run = await night({}, settings);
  run.git('branch', 'mine');
  const notes = await run.turn(`git switch -q mine; echo ${KEY} > a; git add a; git commit -qm Add`);
  expect(notes.find(({ kind }) => kind === 'secret').text).toContain('DEPLOY_KEY on refs/heads/mine');
  expect([run.git('show', 'mine:a'), run.read('a')]).toEqual([KEY, '[DEPLOY_KEY]\n']);
});

test("the loop's own commit messages are redacted", async () => {
  const run = await night({}, settings);
  await run.turn('echo a > a');
  await commitWork(run.checkout, { iteration: 1, subject: `Use ${KEY}`, body: 'With DB_PASSWORD=hunter2' });
  expect(run.git('log', '-1', '--format=%B')).toMatch(/^Use \[DEPLOY_KEY\]\n\nWith DB_PASSWORD=\[DB_PASSWORD\]/);
});
