import { git } from './command.ts';
import type { Draft } from './draft.ts';
import { statOf } from './files.ts';
import { sift } from './left-out.ts';
import { covering } from './paths.ts';
import { type Entry, type Status, withUntracked } from './status.ts';
import { addedPaths, diffTrees, treeOf } from './trees.ts';

/** The tree of the checkout's HEAD and the paths that may be committed on it. Notes in the ledger what may not. */
export async function survey(
  draft: Draft,
  status: Status,
  isActor = false,
): Promise<{ headTree: string; taken: Entry[] }> {
  const { dir, ledger, checkout } = draft;
  const headTree = await headTreeOf(draft, status);
  const partial = addedPaths(ledger.partial);
  // The actor may have forced an ignored file into its work.
  const entries = withUntracked(status.entries, ignoredOnDisk(dir, partial, status));
  const hasNew = entries.some(({ isNew }) => isNew);
  const { taken, leftOut } = await sift(dir, entries, {
    charterPath: checkout.charterPath,
    earlier: ledger.leftOut,
    wasIgnored: [...ledger.ignored, ...ledger.spared],
    known: [...partial, ...addedPaths(hasNew ? await diffTrees(dir, headTree, ledger.tree) : [])],
    isActor,
  });
  ledger.leftOut = leftOut;
  ledger.ignored = status.ignored;
  return { headTree, taken };
}

function headTreeOf({ dir, ledger }: Draft, { head }: Status): Promise<string> | string {
  if (head === ledger.head) return ledger.tree;
  return head ? treeOf(dir, head) : git(dir, ['mktree']);
}

function ignoredOnDisk(dir: string, paths: string[], status: Status): string[] {
  const isIgnored = covering(status.ignored);
  return paths.filter((path) => isIgnored(path) && statOf(dir, path));
}
