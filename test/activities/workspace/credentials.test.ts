import { expect, test } from 'vitest';
import { night } from './story.ts';

const KEY = 'made-up-0123456789';
const settings = { credentials: [['DEPLOY_KEY', KEY]] };

test.each([
  ['leaves uncommitted', '', ['launch', 'work']],
  ['commits', 'git add -A; git commit -qm Deploy', ['launch', 'work']],
  ['commits in part', 'git add b; git commit -qm Honest', ['launch', 'Honest', 'work']],
])('a credential in work that the actor %s is replaced by its name, and the rest stays', async (_, then, steps) => {
  const run = await night({}, settings);

  const notes = await run.turn(`echo ${KEY} >> app.txt; echo "key: ${KEY}" > "new é"; echo b > b; ${then}`);

  expect(notes[0].text).toContain('the value of DEPLOY_KEY into app.txt, new é');
  expect((await run.commit()).files).toEqual(['app.txt', 'b', 'new é']);
  expect(run.git('log', '--patch')).not.toContain(KEY);
  expect([run.read('new é'), run.status(), run.steps()]).toEqual(['key: [DEPLOY_KEY]\n', '', steps]);
});

test.each([
  ['in a message', `git commit -qam Deploy -m "- with ${KEY}"`],
  ['and removes again', `echo ${KEY} > a; git add -A; git commit -qm Add; git rm -q a; git commit -qm Remove`],
])('a credential that the actor commits %s leaves the history', async (_, script) => {
  const run = await night({}, settings);
  expect((await run.work(`echo more >> app.txt; ${script}`)).files).toEqual(['app.txt']);
  expect(run.git('log', '--patch')).not.toContain(KEY);
});

test("the user's private file is untracked again, and is not rewritten", async () => {
  const run = await night({ '.gitignore': 'keys/\n' }, settings);
  run.write({ 'keys/id': KEY });
  await run.work(': > .gitignore; git add -A; git commit -qm Oops');
  await run.work('echo b > b', 2);
  expect(run.git('log', '--patch')).not.toContain(KEY);
  expect(run.read('keys/id')).toBe(KEY);
});

test('a value that the repository holds already is left alone', async () => {
  const run = await night({ 'test.env': KEY }, settings);
  expect(await run.turn(`echo ${KEY} > copy`)).toEqual([]);
  expect(run.read('copy')).toBe(`${KEY}\n`);
});
