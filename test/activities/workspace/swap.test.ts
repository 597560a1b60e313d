import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { treeWithout } from '../../../activities/workspace/revert.ts';
import { swapTree } from '../../../activities/workspace/swap-tree.ts';
import { beginTransaction } from '../../../activities/workspace/transaction/transaction.ts';
import { closeTurn, openTurn } from '../../../activities/workspace/turn-window.ts';
import { night } from './story.ts';

/** Swaps iteration 1's work out, as a crash would leave it: later than the time at which its turn seems to have ended. */
async function swappedOut(script) {
  const run = await night({ 'old.txt': 'old', 'same.py': 'x = 1\n' });
  await run.work(script);
  const turn = { iteration: 1, turn: 'control', access: 'check' };
  await openTurn(run.checkout, turn);
  const endedAt = Date.now();
  await run.passTime(endedAt);
  await swapTree(run.checkout, await treeWithout(await beginTransaction(run.checkout), [1]));
  return { run, close: () => closeTurn(run.checkout, { ...turn, endedAt }) };
}

test('a control that never started is put back, with the files that only the change ignores', async () => {
  const { run, close } = await swappedOut(
    'rm old.txt; echo new > app.txt; echo deps > .gitignore; mkdir deps; echo lib > deps/a',
  );
  const files = () => ['old.txt', '.gitignore', 'deps/a'].map(run.read);
  expect([...files(), run.git('diff', '--name-only')]).toEqual(['old', null, 'lib\n', '']);

  expect((await close()).notes).toEqual([]);

  expect([...files(), run.read('app.txt'), run.status()]).toEqual([null, 'deps\n', 'lib\n', 'new\n', '']);
  expect((await run.open()).notes).toEqual([]);
});

test("the user's edit to a swapped file after the turn's end is theirs to keep", async () => {
  const { run, close } = await swappedOut('echo new > app.txt; echo new > old.txt');
  run.write({ 'app.txt': 'mine' });

  await close();
  await run.open();

  expect([run.read('app.txt'), run.read('old.txt'), run.steps().at(-1)]).toEqual(['mine', 'new\n', 'person']);
});

test('two versions of the same size never share a second, which caches would take for no change', async () => {
  const { run, close } = await swappedOut('echo "x = 2" > same.py');
  const second = () => Math.floor(statSync(join(run.dir, 'same.py')).mtimeMs / 1000);
  const ofControl = second();

  await close();

  expect(second()).toBeGreaterThan(ofControl);
  expect([run.read('same.py'), run.status()]).toEqual(['x = 2\n', '']);
});
