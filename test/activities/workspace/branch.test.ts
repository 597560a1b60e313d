import { expect, test } from 'vitest';
import { openBranch, readOnBranch } from '../../../activities/workspace/branch/open-branch.ts';
import { lastUserCommit } from '../../../activities/workspace/commit.ts';
import { describeChanges } from '../../../activities/workspace/diff/review.ts';
import { BRANCH, CHARTER, kinds, night, project, RECORD } from './story.ts';

const relaunch = (run) => openBranch({ ...run.checkout, launch: 'second' });

test("a first launch commits the loop's files and uncommitted changes apart, and leaves main where it was", async () => {
  const run = project();
  const main = run.git('rev-parse', 'main');
  run.write({ 'app.txt': 'mine', '.env': 'secret' });
  const opened = await openBranch(run.checkout);
  expect(opened).toMatchObject({ base: main, continued: false, notes: [{ kind: 'person_edit' }] });
  expect(await openBranch(run.checkout)).toEqual(opened);
  expect([run.steps(), run.status(), run.git('rev-parse', 'main')]).toEqual([['launch', 'person'], '?? .env', main]);
});

test("a run goes on from any branch, with the user's commits, new charter and edits, and its own memory", async () => {
  const run = await night({}, { branch: 'nightly' });
  const base = run.git('rev-parse', 'main');
  await run.work('echo a > a.txt');
  run.sh('echo b > b.txt; git add b.txt; git commit -qm Mine; git switch -q main; git commit -q --allow-empty -m On');
  expect(await readOnBranch(run.dir, 'nightly', CHARTER)).toBe('Goal\n');
  expect(await readOnBranch(run.dir, 'none', CHARTER)).toBeNull();
  run.write({ [CHARTER]: 'New goal\n', [RECORD]: 'Stale\n', 'c.txt': 'c' });
  const opened = await relaunch(run);
  expect([opened.base, opened.continued, kinds(opened.notes)]).toEqual([
    base,
    true,
    ['person_edit', 'restored', 'person_edit'],
  ]);
  expect([run.read(CHARTER), run.read(RECORD), run.read('a.txt'), run.status()]).toEqual([
    'New goal\n',
    'Record\n',
    'a\n',
    '',
  ]);
  expect(run.steps()).toEqual(['launch', 'work', 'Mine', 'launch', 'person']);
  expect(await lastUserCommit(run.checkout)).toBe(run.git('rev-parse', 'HEAD'));
  expect((await describeChanges(run.checkout, 10_000, [1])).text).toContain('+++ b/a.txt');
});

test('an uncommitted change that conflicts with the branch is refused before anything changes', async () => {
  const run = await night();
  await run.work('echo ours > app.txt');
  run.sh('git switch -q main; echo mine > app.txt');
  await expect(relaunch(run)).rejects.toThrow(/conflict with the branch/);
  expect([run.git('branch', '--show-current'), run.read('app.txt')]).toEqual(['main', 'mine\n']);
});

test.each([`git merge -q ${BRANCH}`, `git merge -q --squash ${BRANCH}; git commit -qm Squash`])(
  'a merged branch starts again from HEAD: %s',
  async (merge) => {
    const run = await night();
    const { commit } = await run.work('echo a > a.txt');
    run.sh(`git switch -q main; ${merge}; echo later > a.txt; git commit -qam Later`);
    const main = run.git('rev-parse', 'main');
    expect(await relaunch(run)).toMatchObject({ base: main, continued: false });
    expect([run.git('rev-parse', BRANCH), run.git('branch', '--show-current')]).toEqual([main, BRANCH]);
    expect(run.git('rev-list', '--all')).toContain(commit);
  },
);
