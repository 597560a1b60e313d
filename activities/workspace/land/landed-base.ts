import { isOwn } from '../git/paths.ts';
import { diffTrees, editTree } from '../git/trees.ts';
import { addNote, makeCommit, type Transaction } from '../transaction/transaction.ts';
import { LANDED_STEP } from './history.ts';
import { findLanded, readRecords } from './records.ts';

/** Whether the commit `base` has, through landings, all of the product that the run's branch has at `tip`. */
export async function isLandedIn(
  { dir, run, charterPath }: { dir: string; run: string; charterPath: string },
  tip: string,
  base: string,
): Promise<boolean> {
  const records = await readRecords(dir, run);
  const whole = records.at(-1)?.whole;
  const since = whole ? await diffTrees(dir, whole, tip).catch(() => null) : null;
  if (!since?.every(({ path }) => isOwn(path, charterPath))) return false;
  return (await findLanded(dir, records, base)).hasLast;
}

/**
 * At a launch from a branch that has all of the run's work: goes on from that branch's code, with the run's own charter
 * and memory. An ordinary merge would conflict wherever a formatter or a reviewer had changed the work.
 */
export async function continueFromLanded(tx: Transaction, fork: string, head: string): Promise<void> {
  const { dir, ledger, checkout } = tx;
  if (fork === head || !(await isLandedIn({ ...checkout, dir }, ledger.head, head))) return;
  const own = (await diffTrees(dir, fork, ledger.head)).filter(({ path }) => isOwn(path, checkout.charterPath));
  ledger.tree = await editTree(dir, head, own);
  const subject = 'Go on from the branch that has the landed work';
  ledger.head = await makeCommit(tx, ledger.tree, [ledger.head, head], { step: LANDED_STEP, subject });
  Object.assign(ledger, { base: head, reviewed: ledger.head, person: ledger.head });
  addNote(tx, 'repaired', "The run's work has been merged, so it goes on from HEAD, with its charter and memory.");
}
