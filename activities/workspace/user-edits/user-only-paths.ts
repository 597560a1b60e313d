import { git } from '../git/command.ts';
import { statOf } from '../git/file-names.ts';
import { covering, isLitter, isSecret } from '../git/paths.ts';
import { type Entry, type Status, withUntracked } from '../git/status.ts';
import { addedPaths, diffTrees, treeOf } from '../git/trees.ts';
import type { Transaction } from '../transaction/transaction.ts';
import { filterCommittable } from './left-out.ts';

/** The tree of the checkout's HEAD and the paths that may be committed on it. Notes in the ledger what may not. */
export async function scanWorkingTree(
  tx: Transaction,
  status: Status,
  isActor = false,
): Promise<{ headTree: string; committable: Entry[] }> {
  const { dir, ledger, checkout } = tx;
  const headTree = await headTreeOf(tx, status);
  const partial = addedPaths(ledger.partial);
  // The actor may have forced an ignored file into its work.
  const entries = withUntracked(status.entries, ignoredOnDisk(dir, partial, status));
  const hasNew = entries.some(({ isNew }) => isNew);
  const { committable, leftOut } = await filterCommittable(dir, entries, {
    charterPath: checkout.charterPath,
    earlier: ledger.leftOut,
    wasIgnored: [...ledger.ignored, ...ledger.spared],
    known: [...partial, ...addedPaths(hasNew ? await diffTrees(dir, headTree, ledger.tree) : [])],
    isActor,
  });
  ledger.leftOut = leftOut;
  ledger.ignored = status.ignored;
  return { headTree, committable };
}

function headTreeOf({ dir, ledger }: Transaction, { head }: Status): Promise<string> | string {
  if (head === ledger.head) return ledger.tree;
  return head ? treeOf(dir, head) : git(dir, ['mktree']);
}

function ignoredOnDisk(dir: string, paths: string[], status: Status): string[] {
  const isIgnored = covering(status.ignored);
  return paths.filter((path) => isIgnored(path) && statOf(dir, path));
}

/** Whether a path is user-only (secret, ignored or left out): taking it out of a commit must leave it on disk. */
export function userOnlyPaths({ before }: Transaction): (path: string) => boolean {
  const wasUntracked = covering([...before.ignored, ...before.spared, ...Object.values(before.leftOut).flat()]);
  return (path) => isSecret(path) || isLitter(path) || wasUntracked(path);
}
