import { expect, test } from 'vitest';
import { beginResolution, keepResolution } from '../../../../activities/workspace/base/merge.ts';
import { markLanding } from '../../../../activities/workspace/land/records.ts';
import { BRANCH, RECORD } from '../story.ts';
import { iterationsOf, LANDED, landable, replace } from './story.ts';

test("kept work and the user's commits land on the moved base, without reverted work, held work or the memory", async () => {
  const run = await landable();
  await run.iterate('Add a', 'echo a > a.txt', { body: 'Changed: Adds a. The critic asked for it.\nNext: add b' });
  await run.iterate('Break it', replace('one', 'broken'), { outcome: 'reverted' });
  await run.iterate('Add b', 'echo draft > b.txt', { outcome: 'held' });
  await run.iterate('Finish b', 'echo b > b.txt', { alongWith: [3] });
  run.sh('echo mine > mine.txt; git add mine.txt; git commit -qm "My own"');
  await run.iterate('Unused', `${replace('seven', '7')}; git commit -qam "Write seven as a digit"`);
  await run.iterate('Add c', 'echo c > c.txt', { outcome: 'held' });
  run.onMain('git mv app.txt moved.txt && git commit -qm Rename');

  const landing = await run.land();
  expect([iterationsOf(landing), landing.held]).toEqual([[[1], [3, 4], [], [5]], [6]]);
  expect(run.subjects()).toEqual(['Add a', 'Add b', 'My own', 'Write seven as a digit']);
  expect(run.files()).toEqual(['a.txt', 'b.txt', 'mine.txt', 'moved.txt']);
  expect(run.landed('moved.txt')).toMatch(/^one\n.*\n7$/s);
  expect(run.git('log', '-1', '--format=%an|%B', landing.commits[0].commit)).toBe('Owner|Add a\n\nAdds a.');
  expect(run.git('log', '-1', '--format=%an|%cn', landing.commits[2].commit)).toBe('Someone|Owner');
  expect(await run.land()).toMatchObject({ tip: landing.tip, added: 0 });

  expect(iterationsOf(await run.land({ only: [4] }))).toEqual([[3, 4]]);
  await expect(run.attempt({ only: [2] })).rejects.toThrow('iteration 2 is reverted. Kept: 1, 3, 4, 5.');
  expect(iterationsOf(await run.land({ squash: true, withMemory: true }))).toEqual([[1, 3, 4, 5]]);
  expect([run.subjects(), run.landed(RECORD)]).toEqual([['Improve the app'], 'Record']);
});

test('a conflict changes nothing, and after a merge on the run’s branch the changes land with its resolution', async () => {
  const run = await landable();
  await run.iterate('Shout one', replace('one', 'ONE'));
  await run.iterate('Add a', 'echo a > a.txt');
  await run.iterate('Shout louder', replace('ONE', 'ONE!'));
  expect((await run.refused({ only: [3] })).text).toMatch(/builds on iteration 1.*app\.txt.*--only 1,3/s);
  run.onMain(`${replace('one', 'uno')} && git commit -qam Translate`);
  const refusal = await run.refused();
  expect(refusal.conflicts).toEqual([1, 3].map((n) => ({ iterations: [n], files: ['app.txt'] })));
  expect(refusal.text).toMatch(/iteration 1 conflicts with main in app\.txt.*git merge main.*--only 2/s);

  run.sh(`git merge main || git checkout --ours app.txt; ${replace('ONE', 'UNO')}; git commit -qam Merge`);
  await run.iterate('Add b', 'echo b > b.txt');
  expect(iterationsOf(await run.land())).toEqual([[2], [1, 3], [4]]);
  expect(run.git('diff', LANDED, BRANCH, '--', ':!.ouroboros')).toBe('');
});

test.each([
  `git merge -q --no-ff -m Merge ${LANDED}`,
  `git merge -q --squash ${LANDED} && git commit -qm Squash`,
  `git cherry-pick main..${LANDED}`,
])('after a formatter and `%s`, only what is new lands', async (merge) => {
  const run = await landable();
  run.hook(
    '.git/hooks/pre-commit',
    `git diff --cached --quiet app.txt || { ${replace('  *', ' ')}; git add app.txt; }`,
  );
  await run.iterate('Count', replace('one', 'one   1'));
  await run.iterate('Count on', replace('two', 'two   2'));
  await run.land();
  expect(run.landed('app.txt')).toMatch(/^one 1\ntwo 2\n/);
  run.onMain(`echo x > x.txt && git add x.txt && git commit -qm X && ${merge}`);
  run.onMain(`${replace('seven', 'sept')} && git commit -qam Later`);
  expect(await run.land()).toMatchObject({ tip: null, commits: [] });

  await run.iterate('Recount', replace('two   2', 'two   II'));
  expect(iterationsOf(await run.land())).toEqual([[3]]);
  expect(run.landed('app.txt')).toMatch(/^one 1\ntwo II\n.*sept$/s);
});

test('a pushed branch only grows: by work, by the base, by a revert and by a resolution; then it gets a new name', async () => {
  const run = await landable();
  await run.iterate('Shout one', replace('one', 'ONE'));
  await run.iterate('Add a', 'echo a > a.txt');
  const first = await run.land();
  await markLanding(run.dir, 'night', LANDED, 'pushed');
  run.onMain('echo x > x.txt && git add x.txt && git commit -qm X');
  await run.iterate('Add b', 'echo b > b.txt');
  await run.undo(2);
  await run.land();
  expect(run.subjects().slice(2)).toEqual([`Merge branch 'main' into ${LANDED}`, 'Revert "Add a"', 'Add b']);
  expect(run.files()).toEqual(['app.txt', 'b.txt', 'x.txt']);

  run.onMain(`${replace('one', 'uno')} && git commit -qam Translate`);
  expect((await run.refused()).conflicts).toEqual([{ iterations: [1], files: ['app.txt'] }]);
  run.sh(`git merge main || git checkout --ours app.txt; ${replace('ONE', 'UNO')}; git commit -qam Merge`);
  expect((await run.land()).added).toBe(1);
  expect(run.git('diff', LANDED, BRANCH, '--', ':!.ouroboros')).toBe('');
  expect(run.git('merge-base', first.tip, LANDED)).toBe(first.tip);

  await markLanding(run.dir, 'night', LANDED, 'closed');
  const again = await run.land();
  expect([again.branch, iterationsOf(again)]).toEqual([`${LANDED}-2`, [[3], [1]]]);
  run.git('update-ref', `refs/remotes/origin/${LANDED}-2`, again.tip);
  run.onMain(`git merge -q --squash ${LANDED}-2 && git commit -qm Squash`);
  await run.undo(3);
  expect((await run.land()).branch).toBe(`${LANDED}-3`);
  expect(run.subjects(`${LANDED}-3`)).toEqual(['Revert "Add b"']);
});

test('a branch that was never shared drops work that is undone or reverted by hand, and is not moved under a checkout', async () => {
  const run = await landable();
  await run.iterate('Add a', 'echo a > a.txt');
  await run.iterate('Add b', 'echo b > b.txt');
  await run.land();
  await run.undo(1);
  run.onMain(`git switch -q ${LANDED}`);
  expect((await run.refused()).kind).toBe('busy');
  run.onMain('git switch -q main');
  expect(iterationsOf(await run.land())).toEqual([[2]]);

  run.sh(`git revert --no-edit ${run.view.iterations[1].work.commit}`);
  expect((await run.land()).commits).toEqual([]);
  expect(run.files()).toEqual(['app.txt']);
});

test("an actor's resolution lands with the change that conflicted, and not before it is kept", async () => {
  const run = await landable();
  await run.iterate('Shout one', replace('one', 'ONE'));
  run.onMain(`${replace('one', 'uno')} && git commit -qam Translate`);
  const tip = run.git('rev-parse', 'main');
  await beginResolution(run.checkout, { iteration: 2, name: 'main', tip });
  await run.iterate('Resolve the conflict', `git show main:app.txt > app.txt; ${replace('uno', 'UNO')}`, {
    outcome: null,
  });
  run.view.iterations[1].merge = { commit: tip };
  expect((await run.refused()).conflicts).toEqual([{ iterations: [1], files: ['app.txt'] }]);

  await keepResolution(run.checkout);
  run.view.iterations[1].outcome = 'kept';
  expect(iterationsOf(await run.land())).toEqual([[1, 2]]);
  expect([run.subjects(), run.git('diff', LANDED, BRANCH, '--', ':!.ouroboros')]).toEqual([['Shout one'], '']);
});
