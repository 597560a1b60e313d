import { uptime } from 'node:os';
import { clearLocks } from '../git/git-folder.ts';
import { guardedIn, naming } from '../git/paths.ts';
import { branchRef } from '../git/refs.ts';
import { snapshot } from '../git/status.ts';
import { type Change, diffTrees, editTree, pathsOf, treeOf } from '../git/trees.ts';
import { changedAfter } from '../git/working-tree.ts';
import { saveChange, saveSnapshot } from '../transaction/saved-refs.ts';
import {
  commitTransaction,
  expectedTree,
  leadBranch,
  type Transaction,
  tell,
  tellAll,
  transactionOn,
} from '../transaction/transaction.ts';
import { leftOutNotes } from '../user-edits/left-out.ts';
import { isAtHome } from '../user-edits/user-edits.ts';
import { survey, userOnlyPaths } from '../user-edits/user-only-paths.ts';
import { type Outcome, rejoin, returnToBranch, watchOtherBranches } from './branches.ts';
import { type CheckoutState, type EndedTurn, readCheckoutState, tipAtEnd } from './checkout-state.ts';
import { withoutCredentials } from './credentials.ts';
import { flattenNested } from './nested-repositories.ts';
import { adoptCommits, keepWork } from './protected-paths.ts';
import { reclaimStashes } from './stashes.ts';

/** Decides what is kept of a turn, and plans the way from the checkout as it was left to that. */
export async function reconcileTurn(tx: Transaction, turn: EndedTurn): Promise<void> {
  const { dir, ledger, plan, before } = tx;
  const isActor = turn.access === 'write';
  const state = await clearLeftovers(tx, turn);
  const { status } = state;
  const isGuarded = guardedIn(tx.checkout);
  const isLate = (path: string, isDeleted: boolean): boolean =>
    !(isDeleted && isGuarded(path) && !state.isTaken) && changedAfter(dir, path, turn.endedAt);

  const { headTree, taken } = await survey(tx, status, isActor);
  const late = new Set(pathsOf(taken.filter(({ path, isDeleted }) => isLate(path, isDeleted))));
  const entries = taken.filter(({ path }) => !late.has(path));
  const [start, onDisk] = await Promise.all([expectedTree(tx), snapshot(dir, status, headTree, entries)]);

  let outcome: Outcome = { commit: ledger.head, tree: onDisk };
  if (state.isTaken) {
    const commit = await tipAtEnd(tx, state);
    outcome = { commit, tree: await editTree(dir, await treeOf(dir, commit), await diffTrees(dir, headTree, onDisk)) };
  } else if (isActor) outcome = await rejoin(tx, state, { start, headTree, onDisk, entries });
  const found = state.isTaken ? outcome.tree : onDisk;
  outcome.tree = await reclaimStashes(tx, state, outcome.tree);
  if (isActor && !state.isTaken) outcome = await withoutCredentials(tx, start, outcome);

  const kept = isActor ? await keepWork(tx, start, outcome.tree) : { tree: start, partial: null };
  if (!isActor && found !== start) await undo(tx, turn, start, found);
  await adoptCommits(tx, state, outcome.commit, kept.tree);
  ledger.partial =
    ledger.head === before.head && kept.partial ? kept.partial : await diffTrees(dir, ledger.tree, kept.tree);
  ledger.withPartial = { on: ledger.tree, tree: kept.tree };
  if (kept.tree !== start || ledger.head !== before.head) await saveSnapshot(tx, kept.tree);
  if (isActor) tellAll(tx, leftOutNotes(ledger.leftOut, before.leftOut));

  if (!state.isTaken || isAtHome(tx, status)) {
    const files = await diffTrees(dir, found, kept.tree);
    const isUserOnly = userOnlyPaths(tx);
    const isPersons = ({ path, before }: Change): boolean => late.has(path) || (state.isTaken && isLate(path, !before));
    plan.files = plan.files.concat(
      files.filter((change) => !isPersons(change) && (change.after || !isUserOnly(change.path))),
    );
  }
  if (!state.isTaken) {
    leadBranch(tx, state.tip);
    await returnToBranch(tx, state);
    await watchOtherBranches(tx, state);
    plan.resetIndex = ledger.head !== status.head || plan.forgetOperation || !status.isIndexClean;
  }
  if (turn.access === 'check') ledger.untold = before.untold;
  ledger.turn = null;
}

/** Closes a turn that nobody closed, if there is one, after which the caller's draft is out of date. */
export async function closeAbandoned({ checkout, before }: Transaction): Promise<boolean> {
  const { turn } = before;
  if (!turn) return false;
  const tx = transactionOn(checkout, before, turn.iteration);
  // Nobody saw it end, but it did not outlive a reboot.
  const bootedAt = Date.now() - uptime() * 1000;
  await reconcileTurn(tx, { ...turn, endedAt: bootedAt > turn.openedAt ? bootedAt : Date.now(), wasWatched: false });
  await commitTransaction(tx);
  return true;
}

async function clearLeftovers(tx: Transaction, turn: EndedTurn): Promise<CheckoutState> {
  if (await clearLocks(tx.dir, [branchRef(tx.ledger.branch)], turn.endedAt)) {
    tell(tx, 'repaired', 'Removed a lock file that an interrupted git command left behind.');
  }
  const state = await readCheckoutState(tx, turn);
  return !state.isTaken && (await flattenNested(tx, state)) ? readCheckoutState(tx, turn) : state;
}

async function undo(tx: Transaction, turn: EndedTurn, start: string, found: string): Promise<void> {
  const paths = pathsOf(await diffTrees(tx.dir, start, found));
  const restore = await saveChange(tx, turn.access, { without: start, with: found });
  tell(tx, 'undone', `A turn that may only read changed ${naming(paths)}. That was undone.`, restore);
}
