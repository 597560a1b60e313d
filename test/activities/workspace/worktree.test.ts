import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addWorktree, moveToWorktree, removeWorktree } from '../../../activities/workspace/branch/worktree.ts';
import { BRANCH, CHARTER, LINES, night, project, storyIn } from './story.ts';

const beside = (run) => storyIn({ ...run.checkout, dir: join(run.folder, 'trees/night') }, run.folder);
const stateOf = (run) => run.git('status', '--branch', '--porcelain=v2', '--ignored') + run.git('diff');

test("a worktree gets the loop's files and the private ones, and the user's checkout is untouched", async () => {
  const user = project({ '.gitignore': '.env*\ncache/\n', 'web/index': '' });
  user.write({ '.env': '1', 'web/.env.local': '2', 'cache/keep.db': '3', 'cache/other': '4', 'app.txt': 'mine' });
  const run = beside(user);
  const before = stateOf(user);
  const add = (launch) => addWorktree({ ...user.checkout, launch }, run.dir, { copy: ['.env*', 'cache/*.db'] });
  expect(await add('first')).toEqual({ base: user.git('rev-parse', 'main'), continued: false, notes: [] });
  const files = [CHARTER, '.env', 'web/.env.local', 'cache/keep.db', 'cache/other', 'app.txt'];
  expect(files.map(run.read)).toEqual(['Goal\n', '1', '2', '3', null, LINES]);
  await run.work('echo a > a.txt');
  expect((await add('second')).continued).toBe(true);
  rmSync(run.dir, { recursive: true });
  expect((await add('third')).continued).toBe(true);
  expect([run.steps(), run.status(), stateOf(user)]).toEqual([['launch', 'work'], '', before]);
});

test("what the user does next door during a turn is not taken for the agent's", async () => {
  const user = project();
  const run = beside(user);
  await addWorktree(user.checkout, run.dir, { copy: [] });
  const script =
    'git switch -qc idea; echo 1 > app.txt; git commit -qam Mine; git branch -qf main; echo 2 > app.txt; git stash -q';
  expect(await run.turn(`cd "${user.dir}"; ${script}`)).toEqual([]);
  expect(user.git('stash', 'list')).toContain('WIP on idea');
});

test.each([
  ['on another branch', 'git switch -q main', BRANCH],
  [
    "in a merge on the run's",
    'git switch -qc x main; git commit -q --allow-empty -m X; git switch -q -; git merge --no-commit x',
    `${BRANCH}-2`,
  ],
])('the run moves out with its partial work when the user is %s', async (_, script, branch) => {
  const user = await night();
  await user.turn('echo half > a.txt');
  user.sh(`${script}; echo mine > app.txt`);
  const run = beside(user);
  const before = stateOf(user);
  for (const _ of ['once', 'again'])
    expect(await moveToWorktree(user.checkout, run.dir, { copy: [] })).toEqual({ branch });
  expect(await run.open(null)).toMatchObject({ kind: 'ready', partial: true });
  expect((await run.commit()).files).toEqual(['a.txt']);
  expect([run.git('branch', '--show-current'), run.read('app.txt'), stateOf(user)]).toEqual([branch, LINES, before]);
});

test('removing a worktree keeps its branch, and is refused while work is uncommitted', async () => {
  const user = project();
  user.write({ '.env': '1' });
  const run = beside(user);
  await addWorktree(user.checkout, run.dir, { copy: ['.env*'] });
  await run.turn('echo a > a.txt');
  await expect(removeWorktree(user.dir, run.dir)).rejects.toThrow(/uncommitted changes: a.txt\./);
  await expect(removeWorktree(user.dir, user.dir)).rejects.toThrow(/not a worktree/);
  const { commit } = await run.commit();
  for (const _ of ['once', 'again']) await removeWorktree(user.dir, run.dir);
  expect([existsSync(run.dir), user.git('rev-parse', BRANCH)]).toEqual([false, commit]);
});
