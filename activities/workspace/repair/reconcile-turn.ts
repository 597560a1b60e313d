import { uptime } from 'node:os';
import { changedAfter } from '../git/file-clock.ts';
import { clearLocks } from '../git/git-folder.ts';
import { flushGitWrites } from '../git/objects.ts';
import { covering, listPaths, protectedIn } from '../git/paths.ts';
import { makeReadable } from '../git/permissions.ts';
import { branchRef } from '../git/refs.ts';
import { snapshot } from '../git/status.ts';
import { type Change, diffTrees, editTree, pathsOf, treeOf } from '../git/trees.ts';
import { undoSwap } from '../swap-tree.ts';
import { saveChange, saveSnapshot } from '../transaction/saved-refs.ts';
import {
  addNote,
  addNotes,
  commitTransaction,
  expectedTree,
  planBranchUpdate,
  type Transaction,
  transactionOn,
} from '../transaction/transaction.ts';
import { leftOutNotes } from '../user-edits/left-out.ts';
import { isOnRunBranch } from '../user-edits/user-edits.ts';
import { scanWorkingTree, userOnlyPaths } from '../user-edits/user-only-paths.ts';
import { collectWork, noteMovedBranches, type Outcome, returnToBranch } from './branches.ts';
import { type CheckoutState, type EndedTurn, readCheckoutState, tipAtEnd } from './checkout-state.ts';
import { keepCredentialsOutOfRefs, withoutCredentials } from './credentials.ts';
import { flattenNestedRepositories } from './nested-repositories.ts';
import { adoptCommits, withoutRefusedChanges } from './protected-paths.ts';
import { restoreStashes } from './stashes.ts';
import { commitInSubmodules, keepSubmoduleCommits } from './submodules.ts';

/** Decides what is kept of a turn, and plans the changes that bring the checkout to that state. */
export async function reconcileTurn(tx: Transaction, turn: EndedTurn): Promise<void> {
  const { dir, ledger, plan, before } = tx;
  const isActor = turn.access === 'write';
  const { state, touched } = await clearLeftovers(tx, turn);
  const { status } = state;
  const isProtected = protectedIn(tx.checkout);
  const [isChanged, isTouched] = [changedAfter(dir, turn.endedAt), covering(touched)];
  const isChangedSince = (path: string): boolean => isChanged(path) && !isTouched(path);
  const isLate = (path: string, isDeleted: boolean): boolean =>
    !(isDeleted && isProtected(path) && !state.userTookOver) && isChangedSince(path);

  const { headTree, committable } = await scanWorkingTree(tx, status, isActor);
  const late = new Set(pathsOf(committable.filter(({ path, isDeleted }) => isLate(path, isDeleted))));
  const entries = committable.filter(({ path }) => !late.has(path));
  const [start, onDisk] = await Promise.all([
    expectedTree(tx),
    snapshot(dir, status, headTree, entries),
    // Git does not write again an object that the agent's git has written, as for a stash that it has since popped.
    isActor && flushGitWrites(dir, turn.openedAt, [branchRef(ledger.branch)]),
  ]);

  let outcome: Outcome = { commit: ledger.head, tree: onDisk };
  if (state.userTookOver) {
    const commit = await tipAtEnd(tx, state);
    outcome = { commit, tree: await editTree(dir, await treeOf(dir, commit), await diffTrees(dir, headTree, onDisk)) };
  } else if (isActor) outcome = await collectWork(tx, state, { start, headTree, onDisk, entries });
  const found = state.userTookOver ? outcome.tree : onDisk;
  outcome.tree = await restoreStashes(tx, state, outcome.tree);
  if (isActor) outcome = await withoutCredentials(tx, state, start, outcome);

  const kept = isActor ? await withoutRefusedChanges(tx, start, outcome.tree) : { tree: start, partial: null };
  if (!isActor && found !== start) await noteReadOnlyChanges(tx, turn, start, found);
  await adoptCommits(tx, state, outcome.commit, kept.tree);
  ledger.partial =
    ledger.head === before.head && kept.partial ? kept.partial : await diffTrees(dir, ledger.tree, kept.tree);
  ledger.withPartial = { on: ledger.tree, tree: kept.tree };
  if (kept.tree !== start || ledger.head !== before.head) await saveSnapshot(tx, kept.tree);
  if (isActor) addNotes(tx, leftOutNotes(ledger.leftOut, before.leftOut));
  if (isActor) await keepSubmoduleCommits(tx, start, kept.tree);

  if (!state.userTookOver || isOnRunBranch(tx, status)) {
    const files = await diffTrees(dir, found, kept.tree);
    const isUserOnly = userOnlyPaths(tx);
    const isUserEdit = ({ path, before }: Change): boolean =>
      late.has(path) || (state.userTookOver && isLate(path, !before));
    plan.files = plan.files.concat(
      files.filter((change) => !isUserEdit(change) && (change.after || !isUserOnly(change.path))),
    );
  }
  if (!state.userTookOver) {
    ledger.scannedAt = turn.endedAt;
    planBranchUpdate(tx, state.tip);
    await returnToBranch(tx, state);
    await noteMovedBranches(tx, state);
    plan.resetIndex = ledger.head !== status.head || plan.forgetOperation || !status.isIndexClean;
  }
  await keepCredentialsOutOfRefs(tx);
  if (turn.access === 'check') ledger.untold = before.untold;
  ledger.turn = null;
}

/** Closes a turn that nobody closed, if there is one, after which the caller's transaction is out of date. */
export async function closeAbandonedTurn({ checkout, before }: Transaction): Promise<boolean> {
  const { turn } = before;
  if (!turn) return false;
  const tx = transactionOn(checkout, before, turn.iteration);
  // Nobody saw it end, but it did not outlive a reboot.
  const bootedAt = Date.now() - uptime() * 1000;
  await reconcileTurn(tx, { ...turn, endedAt: bootedAt > turn.openedAt ? bootedAt : Date.now(), isEndKnown: false });
  await commitTransaction(tx);
  return true;
}

/** Repairs what keeps git from seeing the turn's changes. `touched` lists the paths whose ctime this may have set. */
async function clearLeftovers(tx: Transaction, turn: EndedTurn): Promise<{ state: CheckoutState; touched: string[] }> {
  if (await clearLocks(tx.dir, [branchRef(tx.ledger.branch)], turn.endedAt)) {
    addNote(tx, 'repaired', 'Removed a lock file that an interrupted git command left behind.');
  }
  await undoSwap(tx, turn);
  let state = await readCheckoutState(tx, turn);
  const touched: string[] = [];
  // A folder that has become readable may show another that is not.
  for (let paths = restoreAccess(tx, state); paths.length > 0; paths = restoreAccess(tx, state)) {
    touched.push(...paths);
    state = await readCheckoutState(tx, turn);
  }
  if (state.userTookOver) return { state, touched };
  const hasFlattened = await flattenNestedRepositories(tx, state);
  const submodules = await commitInSubmodules(tx, turn);
  if (hasFlattened || submodules.length > 0) state = await readCheckoutState(tx, turn);
  return { state, touched: [...touched, ...submodules] };
}

function restoreAccess({ dir }: Transaction, { status, userTookOver }: CheckoutState): string[] {
  const tracked = pathsOf(status.entries.filter(({ isNew }) => !isNew));
  return userTookOver ? [] : makeReadable(dir, [...status.denied, ...tracked]);
}

async function noteReadOnlyChanges(tx: Transaction, turn: EndedTurn, start: string, found: string): Promise<void> {
  const paths = pathsOf(await diffTrees(tx.dir, start, found));
  const restore = await saveChange(tx, turn.access, { without: start, with: found });
  addNote(tx, 'undone', `A read-only turn changed ${listPaths(paths)}. That was undone.`, restore);
}
