// A control runs in the same checkout as the change, with the same ignored files. For that, another tree's files stand
// in for the head's while one check's window is open. The ledger says which, so that whoever closes the window, even
// after a crash, puts the head's files back and never takes the others for the user's edits.

import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Checkout } from './git/checkout.ts';
import { fields, tryGit } from './git/command.ts';
import { encode, statOf } from './git/file-names.ts';
import { gitDirOf } from './git/git-folder.ts';
import { isOwn } from './git/paths.ts';
import { readRefs } from './git/refs.ts';
import { type Change, diffTrees, pathsOf, reversed, stageChanges } from './git/trees.ts';
import { writeChanges } from './git/working-tree.ts';
import type { TurnWindow } from './transaction/ledger-schema.ts';
import { beginTransaction, commitTransaction, type Transaction } from './transaction/transaction.ts';
import { userOnlyPaths } from './user-edits/user-only-paths.ts';

/** Puts this tree's files in the checkout until the open check's window closes. The loop's own files stay. */
export async function swapTree(checkout: Checkout, tree: string): Promise<void> {
  const tx = await beginTransaction(checkout);
  const { dir, ledger } = tx;
  const window = ledger.turn;
  if (window?.swap?.tree === tree) return;
  if (window?.access !== 'check' || window.swap)
    throw new Error("A tree can be swapped in only for a new check's turn.");

  const isUserOnly = userOnlyPaths(tx);
  const isInTheWay = ({ path, before }: Change): boolean => !before && statOf(dir, path)?.isDirectory() === false;
  const files = (await diffTrees(dir, ledger.tree, tree)).filter(
    (change) =>
      !isOwn(change.path, checkout.charterPath) && !isInTheWay(change) && (change.after || !isUserOnly(change.path)),
  );
  ledger.turn = { ...window, swap: { tree, files } };
  await commitTransaction(tx);
  await replaceFiles(dir, files);
}

/** Puts the head's files back, and is safe to repeat. One that was edited since is left to be attributed as usual. */
export async function undoSwap({ dir, ledger }: Transaction, { swap }: TurnWindow): Promise<void> {
  if (!swap || (await readRefs(dir)).current !== ledger.branch) return;
  const edited = await editedFiles(dir, swap.files);
  await replaceFiles(dir, reversed(swap.files.filter((change) => !edited.has(change))));
}

/** Only the content can tell: after a crash, the swap itself may be later than the turn's end, or half written. */
async function editedFiles(dir: string, files: Change[]): Promise<Set<Change>> {
  const plain = files.filter(({ path }) => {
    const stat = statOf(dir, path);
    return stat?.isFile() && stat.size > 0 && !/^"|[\r\n]/.test(path);
  });
  const input = encode(plain.map(({ path }) => `${path}\n`).join(''));
  const ids = fields(await tryGit(dir, ['hash-object', '--stdin-paths'], { input }), '\n');
  return new Set(plain.filter(({ before, after }, at) => ![undefined, before?.id, after?.id].includes(ids[at])));
}

async function replaceFiles(dir: string, files: Change[]): Promise<void> {
  if (files.length === 0) return;
  const stamps = new Map(pathsOf(files).map((path) => [path, stampOf(dir, path)]));
  await writeChanges(dir, files);
  // The index too, for checks such as `git diff --exit-code`.
  await stageChanges(dir, files, { GIT_INDEX_FILE: join(gitDirOf(dir), 'index') });

  // Python's bytecode cache, among others, takes a file with the same size and the same second for unchanged.
  const alike = [...stamps].filter(([path, stamp]) => stamp !== null && stamp === stampOf(dir, path));
  if (alike.length === 0) return;
  await sleep(1001 - (Date.now() % 1000));
  for (const [path] of alike) utimesSync(encode(`${dir}/${path}`), new Date(), new Date());
}

function stampOf(dir: string, path: string): string | null {
  const stat = statOf(dir, path);
  return stat?.isFile() ? `${stat.size} ${Math.floor(stat.mtimeMs / 1000)}` : null;
}
