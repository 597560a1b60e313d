// Work that was made in another checkout, committed here as one iteration's change.

import { planFiles } from './base/merge.ts';
import { summarize, type Work } from './diff/work-summary.ts';
import type { Checkout } from './git/checkout.ts';
import { statOf } from './git/file-names.ts';
import { listPaths } from './git/paths.ts';
import { diffTrees, pathsOf } from './git/trees.ts';
import { readRepairedStatus } from './repair/emptied-files.ts';
import { recall, remember } from './transaction/ledger.ts';
import type { Span } from './transaction/ledger-schema.ts';
import { addCommit, beginTransaction, commitTransaction } from './transaction/transaction.ts';
import { commitUserEdits, isOnRunBranch } from './user-edits/user-edits.ts';

interface Incoming {
  iteration: number;
  /** The commit that `tree` was made for. */
  head: string;
  tree: string;
  subject: string;
  body: string;
}

/** Does nothing if the user has moved the branch from `head`, or has left it. `committedTree` tells. */
export async function commitTree(
  checkout: Checkout,
  { iteration, head, tree, subject, body }: Incoming,
): Promise<void> {
  const tx = await beginTransaction(checkout, iteration);
  const { dir, ledger, plan } = tx;
  const status = await readRepairedStatus(tx);
  if (!isOnRunBranch(tx, status)) return;
  await commitUserEdits(tx, status);
  if (ledger.head === head) {
    const files = await diffTrees(dir, ledger.tree, tree);
    // What could not be written would be taken for the user's edit, and committed over the task's version.
    const inTheWay = files.filter(({ path, before }) => !before && statOf(dir, path)?.isDirectory() === false);
    if (inTheWay.length > 0)
      throw new Error(
        `A task adds ${listPaths(pathsOf(inTheWay))}, and ${dir} has an untracked file there. Move it away.`,
      );
    const commit = await addCommit(tx, tree, { step: 'work', subject, body });
    plan.spans = remember<Span[]>(ledger, keyOf(iteration), commit ? [{ from: head, to: commit }] : []);
    ledger.reviewed = ledger.head;
    planFiles(tx, files);
  }
  await commitTransaction(tx);
}

/** The change that `commitTree` made for this iteration, or `null` if it made none. */
export async function committedTree(checkout: Checkout, iteration: number): Promise<Work | null> {
  const { ledger } = await beginTransaction(checkout, iteration);
  const spans = recall<Span[]>(ledger, keyOf(iteration));
  return spans ? summarize(checkout, spans, spans[0]?.to ?? ledger.head) : null;
}

function keyOf(iteration: number): string {
  return `tree ${iteration}`;
}
