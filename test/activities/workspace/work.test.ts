import { chmodSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openBranch } from '../../../activities/workspace/branch/open-branch.ts';
import { commitWork, loopHead, productTree, tagAccepted } from '../../../activities/workspace/commit.ts';
import { BRANCH, LINES, night, project, storyIn } from './story.ts';

const edit = (from, to) => `sed s/${from}/${to}/ app.txt > next; mv next app.txt`;

test('work is committed once, with trailers and a subject made from its files', async () => {
  const run = await night();
  const from = await loopHead(run.checkout);
  await run.turn(edit('two', '2'));
  const commit = () => commitWork(run.checkout, { iteration: 1, subject: null, body: 'Why.\0' });
  const work = await commit();
  const head = run.git('rev-parse', 'HEAD');
  expect(work).toMatchObject({ commit: head, from, files: ['app.txt'], fileCount: 1, insertions: 1, deletions: 1 });
  expect(await commit()).toEqual(work);
  expect(run.git('log', '-1', '--format=%an%n%B')).toBe(
    'Ouroboros\nChange app.txt\n\nWhy.\n\nOuroboros-Launch: first\nOuroboros-Iteration: 1\nOuroboros-Step: work',
  );
});

test('a rename counts only the lines that it changes', async () => {
  const run = await night();
  await run.turn('mv app.txt main.txt; echo more >> main.txt');
  const work = await commitWork(run.checkout, { iteration: 1, subject: null, body: '' });
  expect(work).toMatchObject({ files: ['app.txt', 'main.txt'], insertions: 1, deletions: 0 });
});

test('commits that cancel out are no change', async () => {
  const run = await night();
  const work = await run.work('echo a > a; git add a; git commit -qm A; git revert --no-edit HEAD');
  expect(work).toMatchObject({ commit: null, fileCount: 0, product: false, patchId: null });
});

test('bookkeeping is not product, and a repeated patch is known wherever it falls', async () => {
  const run = await night({ 'docs/guide.md': 'Guide' }, { bookkeeping: ['PLAN.md', 'docs/*.log'] });
  const start = await productTree(run.checkout);
  expect(await run.work('echo p > PLAN.md; echo l > docs/a.log')).toMatchObject({ product: false, productTree: start });
  const tried = await run.work(edit('six', '6'), 2);
  await run.revert([2]);
  await run.record(2);
  expect(await productTree(run.checkout)).toBe(start);
  const other = await run.work('echo zero | cat - app.txt > next; mv next app.txt', 3);
  const again = await run.work(`${edit('six', '6')}; echo q > PLAN.md`, 4);
  expect([tried.patchId === again.patchId, tried.patchId === other.patchId]).toEqual([true, false]);
  expect((await run.work('echo more > docs/guide.md', 5)).productTree).not.toBe(again.productTree);
});

test.each([
  ['staged', 'git add app.txt', ['launch', 'memory', 'person']],
  ['committed', 'git commit -qam Mine', ['launch', 'Mine', 'memory']],
])("the loop's own commit holds only its paths beside the user's %s edit", async (_, then, steps) => {
  const run = await night();
  run.sh(`echo mine > app.txt; ${then}`);
  const commit = await run.record(1);
  expect(await run.record(1)).toBe(commit);
  expect(run.git('show', '--name-only', '--format=', commit)).toBe('.ouroboros/graph/records/of-1.md');
  expect((await run.open()).notes).toMatchObject([{ kind: 'person_edit' }]);
  expect([run.steps(), run.read('app.txt')]).toEqual([steps, 'mine\n']);
});

test("a revert of an earlier launch's iterations keeps the memory and the user's edit to the same file", async () => {
  const run = await night();
  await run.work(`${edit('one', '1')}; git commit -qam Own; echo a > a.txt`);
  await run.record(1);
  await run.work(edit('two', '2'), 2);
  const next = storyIn({ ...run.checkout, launch: 'second' }, run.folder);
  await openBranch(next.checkout);
  run.sh(edit('seven', '7'));
  const reverted = await next.revert([1, 2], 3);
  expect(await next.revert([1, 2], 3)).toEqual(reverted);
  expect([run.read('app.txt'), run.read('a.txt'), run.status()]).toEqual([LINES.replace('seven', '7'), null, '']);
  expect(run.steps()).toEqual(['launch', 'Own', 'work', 'memory', 'work', 'person', 'revert']);
  run.sh(reverted.restore);
  expect(run.read('a.txt')).toBe('a\n');
});

test.each([
  [edit('one', '1'), edit('1', 'uno')],
  ['rm app.txt', 'mkdir app.txt; echo mine > app.txt/mine'],
])("a revert that conflicts with the user's edit changes nothing: %s", async (script, mine) => {
  const run = await night();
  await run.work(script);
  run.sh(mine);
  const state = () => run.status() + run.git('diff') + run.git('for-each-ref');
  const before = state();
  expect(await run.revert()).toEqual({ kind: 'conflict' });
  expect(state()).toBe(before);
});

test('without its state folder, the loop finds its head in the refs and its work by the trailers', async () => {
  const run = await night();
  await run.work('echo a > a.txt');
  rmSync(run.checkout.stateDir, { recursive: true });
  await run.revert();
  expect([run.read('a.txt'), run.steps()]).toEqual([null, ['launch', 'work', 'revert']]);
});

test('odd names, modes, links and files that become folders are committed and reverted exactly', async () => {
  const run = await night({ 'a b/é.txt': '1', '-rf': '1', '[x]*': '1', 'x.keep': '1', 'dir/in': '1', file: '1' });
  await run.open('odd');
  run.write({ 'a b/é.txt': '2', '-rf': '2', '[x]*': '2', ':(top)"q"\n\t$HOME': '2' });
  if (process.platform === 'linux')
    writeFileSync(Buffer.from(`${Buffer.from(run.dir).toString('latin1')}/caf\xe9`, 'latin1'), '2');
  run.sh('chmod +x app.txt; rm -r dir file; ln -s "a b" dir; mkdir file; echo 2 > file/in');
  const { files } = await run.work('');
  expect(files).toEqual(expect.arrayContaining(['a b/é.txt', '-rf', '[x]*', ':(top)"q"\n\t$HOME', 'dir', 'file/in']));
  expect(run.status()).toBe('');
  await run.revert();
  expect([run.status(), run.git('diff', 'HEAD~2')]).toEqual(['', '']);
});

test("hooks, signing and git's variables in the environment have no effect, and the user's identity is used", async () => {
  const run = project();
  const hooks = 'pre-commit commit-msg post-commit post-checkout reference-transaction post-index-change'.split(' ');
  for (const hook of hooks) {
    run.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch "${run.folder}/hook-ran"; exit 1\n` });
    chmodSync(join(run.dir, '.git/hooks', hook), 0o755);
  }
  const settings = {
    'commit.gpgSign': 'true',
    'tag.gpgSign': 'true',
    'gpg.program': 'false',
    'user.name': 'Ann',
    'user.email': 'a@example.com',
  };
  for (const [key, value] of Object.entries(settings)) run.git('config', key, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE']) vi.stubEnv(name, join(run.folder, 'elsewhere'));
  await openBranch(run.checkout);
  const { commit } = await run.work('echo a > a.txt');
  await tagAccepted(run.checkout, 1);
  await run.revert();
  await tagAccepted(run.checkout, 1);
  expect(readdirSync(run.folder).sort()).toEqual(['my prójéct', 'state']);
  expect(run.git('rev-parse', `${BRANCH}/ok-1`)).toBe(commit);
  expect(run.git('log', '--format=%an %G?', 'main..')).toBe('Ann N\nAnn N\nAnn N');
});
