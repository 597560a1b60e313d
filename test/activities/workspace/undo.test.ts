import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openBranch } from '../../../activities/workspace/branch/open-branch.ts';
import { findUndoObstacle, undoWork } from '../../../activities/workspace/undo.ts';
import { writeFiles } from '../../support/scratch.ts';
import { BRANCH, LINES, night } from './story.ts';

const edit = (from, to) => `sed 's/^${from}$/${to}/' app.txt > new && mv new app.txt`;
const RECORD = '.ouroboros/graph/records/undone.md';

function undoing(work, later = []) {
  const record = (root) => {
    writeFiles(root, { [RECORD]: 'Undone\n' });
    return { subject: 'Record', criteria: ['gap'] };
  };
  return { id: 'once', iteration: work.n, works: [work], later, subject: 'Undo', reason: '', record };
}

test('an undo that fails half way is finished by the next launch, and is not made twice', async () => {
  const run = await night();
  const undo = undoing({ n: 1, ...(await run.work(edit('one', 'ONE'))) });
  const hook = join(run.dir, '.git/info/attributes');
  run.git('config', 'filter.failing.smudge', 'false');
  run.git('config', 'filter.failing.clean', 'cat');
  run.git('config', 'filter.failing.required', 'true');
  writeFiles(run.dir, { '.git/info/attributes': 'app.txt filter=failing\n' });
  await expect(undoWork(run.checkout, undo)).rejects.toThrow('checkout-index');
  rmSync(hook);

  const next = { ...run.checkout, launch: 'second' };
  expect((await openBranch(next)).notes).toEqual([]);

  expect(await undoWork(next, undo)).toMatchObject({ kind: 'undone', criteria: ['gap'] });
  expect([run.read('app.txt'), run.read(RECORD), run.status()]).toEqual([LINES, 'Undone\n', '']);
  expect(run.steps()).toEqual(['launch', 'work', 'undo', 'record']);
});

test("only later work that overlaps is named, and not the user's edits or an undo that already waits", async () => {
  const run = await night();
  const works = [];
  for (const script of [edit('one', 'A'), edit('seven', 'B'), edit('A', 'C')])
    works.push({ n: works.length + 1, ...(await run.work(script, works.length + 1)) });
  const [first, second, third] = works;
  const conflict = (iterations) => ({ kind: 'conflict', files: ['app.txt'], iterations });

  expect(await findUndoObstacle(run.checkout, undoing(first, [second, third]), [])).toEqual(conflict([3]));
  expect(await findUndoObstacle(run.checkout, undoing(first, [second]), [third])).toBeNull();

  run.sh(`${edit('B', 'mine')} && git commit -qam Mine`);
  const refs = run.git('for-each-ref');
  expect(await undoWork(run.checkout, undoing(second, [third]))).toEqual(conflict([]));
  expect(run.git('for-each-ref')).toBe(refs);

  run.git('switch', 'main');
  expect(await undoWork(run.checkout, undoing(third))).toMatchObject({ kind: 'undone' });
  expect([run.git('show', `${BRANCH}:app.txt`), run.read('app.txt')]).toEqual([
    LINES.replace('one', 'A').replace('seven', 'mine').trim(),
    LINES,
  ]);
});
