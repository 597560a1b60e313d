import { applyChange } from './git/apply-change.ts';
import type { Checkout } from './git/checkout.ts';
import { fields, git } from './git/command.ts';
import { diffTrees } from './git/trees.ts';
import { closeAbandonedTurn } from './repair/reconcile-turn.ts';
import { readSpans, recall, remember } from './transaction/ledger.ts';
import type { Span } from './transaction/ledger-schema.ts';
import { saveChange } from './transaction/saved-refs.ts';
import { addCommit, beginTransaction, commitTransaction, type Transaction } from './transaction/transaction.ts';
import { commitAllPending } from './user-edits/user-edits.ts';
import { userOnlyPaths } from './user-edits/user-only-paths.ts';

type Reverted = { kind: 'reverted'; iterations: number[]; commit: string | null; restore: string };

interface Revert {
  /** Whose changes to reverse. */
  iterations: number[];
  /** The iteration that is running. */
  iteration: number;
  subject: string;
  reason: string;
}

/** Reverses those iterations' own changes in one commit. The user's edits and the memory stay. */
export async function revertWork(checkout: Checkout, revert: Revert): Promise<Reverted | { kind: 'conflict' }> {
  const tx = await beginTransaction(checkout, revert.iteration);
  const { dir, ledger, plan } = tx;
  const key = `${keyPrefix(revert.iteration)}${revert.iterations}`;
  const answer = recall<Reverted>(ledger, key);
  if (answer) return answer;
  if (await closeAbandonedTurn(tx)) return revertWork(checkout, revert);

  const { isOnBranch } = await commitAllPending(tx, 'Keep unfinished work');
  const rejected = ledger.tree;
  const tree = await treeWithout(tx, revert.iterations);
  if (!tree) return { kind: 'conflict' };

  const restore = await saveChange(tx, 'rejected', { without: tree, with: rejected });
  const commit = await addCommit(tx, tree, { step: 'revert', subject: revert.subject, body: revert.reason });
  if (isOnBranch) {
    const isUserOnly = userOnlyPaths(tx);
    const files = await diffTrees(dir, rejected, tree);
    plan.files = plan.files.concat(files.filter(({ path, after }) => after || !isUserOnly(path)));
    plan.resetIndex = true;
  }
  const reverted = remember<Reverted>(ledger, key, {
    kind: 'reverted',
    iterations: revert.iterations,
    commit,
    restore,
  });
  await commitTransaction(tx);
  return reverted;
}

/** The loop's tree without those iterations' own changes, or `null` if later edits are in the way. */
export async function treeWithout(tx: Transaction, iterations: number[]): Promise<string | null> {
  let tree: string | null = tx.ledger.tree;
  for (const iteration of [...new Set(iterations)].sort((one, other) => other - one)) {
    for (const { from, to } of (await spansOf(tx, iteration)).toReversed())
      tree &&= await applyChange(tx.dir, tree, to, from);
  }
  return tree;
}

/** The revert that was made while this iteration ran, if one was. */
export async function revertMadeIn(checkout: Checkout, iteration: number): Promise<Reverted | undefined> {
  const { ledger } = await beginTransaction(checkout);
  return ledger.answers.find(([key]) => key.startsWith(keyPrefix(iteration)))?.[1] as Reverted | undefined;
}

function keyPrefix(iteration: number): string {
  return `revert ${iteration} `;
}

/** Where the list of an iteration's commits is gone, as on another host, their trailers still identify most. */
export async function spansOf({ checkout, dir, ledger, plan }: Transaction, iteration: number): Promise<Span[]> {
  const listed = (iteration === plan.iteration && plan.spans) || readSpans(checkout, iteration);
  if (listed) return listed;
  const greps = [`--grep=^Ouroboros-Iteration: ${iteration}$`, '--grep=^Ouroboros-Step: (work|partial)$'];
  const range = [ledger.head, `^${ledger.base}`];
  const commits = await git(dir, ['rev-list', '--reverse', '--extended-regexp', '--all-match', ...greps, ...range]);
  return fields(commits, '\n').map((commit) => ({ from: `${commit}^`, to: commit }));
}
