import { posix } from 'node:path';
import { hashProduct, summarize, type Work } from './diff/work-summary.ts';
import type { Checkout } from './git/checkout.ts';
import { covering, listPaths } from './git/paths.ts';
import { acceptedTag, resolveCommit } from './git/refs.ts';
import { readStatus, snapshot } from './git/status.ts';
import { type Change, diffTrees, editTree, pathsOf } from './git/trees.ts';
import { closeAbandonedTurn } from './repair/reconcile-turn.ts';
import { loadLedger, readSpans, recall, remember } from './transaction/ledger.ts';
import { saveCommit } from './transaction/saved-refs.ts';
import { addCommit, beginTransaction, commitTransaction, planBranchUpdate } from './transaction/transaction.ts';
import { filterCommittable } from './user-edits/left-out.ts';
import { acceptUserCommits, commitPartial, isOnRunBranch } from './user-edits/user-edits.ts';

export type { Work } from './diff/work-summary.ts';
export { revertWork } from './revert.ts';

/** Commits what the actor left uncommitted, and describes all of the iteration's own changes. */
export async function commitWork(
  checkout: Checkout,
  { iteration, subject, body }: { iteration: number; subject: string | null; body?: string | null },
): Promise<Work> {
  const tx = await beginTransaction(checkout, iteration);
  if (await closeAbandonedTurn(tx)) return commitWork(checkout, { iteration, subject, body });
  const { ledger, plan } = tx;
  if (ledger.partial.length > 0) {
    const isOnBranch = await acceptUserCommits(tx);
    await commitPartial(tx, { step: 'work', subject: subject?.trim() || subjectFor(ledger.partial), body });
    plan.resetIndex = isOnBranch;
    await commitTransaction(tx);
  }
  return summarize(checkout, readSpans(checkout, iteration) ?? [], ledger.head);
}

/** Commits these files or folders, which the loop itself wrote, and nothing else. `null` when they did not change. */
export async function commitOwn(
  checkout: Checkout,
  { iteration, step, subject, paths }: { iteration: number; step: string; subject: string; paths: string[] },
): Promise<string | null> {
  const tx = await beginTransaction(checkout, iteration);
  const { dir, ledger, plan } = tx;
  const key = `own ${iteration} ${step}`;
  const only = paths.map((path) => posix.relative(dir, posix.resolve(dir, path)));
  const status = only.length > 0 ? await readStatus(dir, checkout.charterPath, { only, readOnly: true }) : null;
  if (status && !isOnRunBranch(tx, status))
    throw new Error(`The checkout ${dir} has left the branch ${ledger.branch}.`);
  const { committable } = await filterCommittable(dir, status?.entries ?? [], { charterPath: checkout.charterPath });
  if (!status || committable.length === 0) return recall<string | null>(ledger, key) ?? null;

  let tree: string;
  if (status.head === ledger.head) {
    planBranchUpdate(tx, status.head);
    tree = await snapshot(dir, status, ledger.tree, committable);
  } else {
    await acceptUserCommits(tx, only);
    const written = await snapshot(dir, status, 'HEAD', committable);
    tree = await editTree(dir, ledger.tree, await diffTrees(dir, 'HEAD', written));
    plan.files = plan.files.filter(({ path }) => !covering(only)(path));
  }
  const commit = remember(ledger, key, await addCommit(tx, tree, { step, subject }));
  plan.resetIndex = true;
  await commitTransaction(tx);
  return commit;
}

/** Puts the tag `ouroboros/<run>/ok-<iteration>` on the loop's head. */
export async function tagAccepted(checkout: Checkout, iteration: number): Promise<void> {
  const tx = await beginTransaction(checkout, iteration);
  const key = `tag ${iteration}`;
  if (recall(tx.ledger, key)) return;
  const tag = acceptedTag(checkout.run, iteration);
  const earlier = await resolveCommit(tx.dir, tag);
  if (earlier && earlier !== tx.ledger.head) saveCommit(tx, 'tag', earlier);
  tx.plan.refs[tag] = remember(tx.ledger, key, tx.ledger.head);
  await commitTransaction(tx);
}

/** The last commit that the loop made or accepted. */
export async function loopHead(checkout: Checkout): Promise<string> {
  return (await loadLedger(checkout)).head;
}

/** The latest commit on the run's branch that holds the user's changes. */
export async function lastUserCommit(checkout: Checkout): Promise<string | null> {
  return (await loadLedger(checkout)).person;
}

/** A short hash of the loop's head without the bookkeeping paths: equal hashes, equal product. */
export async function productTree(checkout: Checkout): Promise<string> {
  return hashProduct(checkout, await loopHead(checkout));
}

function subjectFor(changes: Change[]): string {
  if (changes.every(({ before }) => !before)) return `Add ${listPaths(pathsOf(changes))}`;
  return `${changes.every(({ after }) => !after) ? 'Remove' : 'Change'} ${listPaths(pathsOf(changes))}`;
}
