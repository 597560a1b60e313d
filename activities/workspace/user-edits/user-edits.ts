import { CONFIG_FILE } from '../../../core/config/schema.ts';
import { GRAPH } from '../../memory/layout.ts';
import { git } from '../git/command.ts';
import { operationBranch, operationIn } from '../git/git-folder.ts';
import { flushGitWrites } from '../git/objects.ts';
import { covering, isCharter, isEnvFile, listPaths, OWN_FOLDER, within } from '../git/paths.ts';
import { branchRef, descends, readRefs } from '../git/refs.ts';
import { type Status, snapshot } from '../git/status.ts';
import { type Change, diffTrees, editTree, pathsOf, reversed, treeOf } from '../git/trees.ts';
import { readRepairedStatus } from '../repair/emptied-files.ts';
import { saveChange, saveHistory } from '../transaction/saved-refs.ts';
import {
  addCommit,
  addNote,
  addNotes,
  attributeCommits,
  expectedTree,
  type Message,
  planBranchUpdate,
  type Transaction,
} from '../transaction/transaction.ts';
import { leftOutNotes } from './left-out.ts';
import { scanWorkingTree } from './user-only-paths.ts';

/** Whether the checkout is on the run's branch with nothing half done. */
export function isOnRunBranch({ ledger }: Transaction, status: Status): boolean {
  return status.branch === ledger.branch && !status.hasConflicts && status.operation === null;
}

/** Commits what the user changed since the last turn, except the paths that the loop has just written. */
export async function commitUserEdits(tx: Transaction, status: Status, written: string[] = []): Promise<void> {
  const { dir, ledger, plan } = tx;
  const { leftOut } = ledger;
  const isWritten = covering(written);
  const { headTree, committable } = await scanWorkingTree(tx, status);
  const found = await snapshot(
    dir,
    status,
    headTree,
    committable.filter(({ path }) => !isWritten(path)),
  );
  addNotes(tx, leftOutNotes({ ...ledger.leftOut, env: [] }, leftOut));
  await saveStaged(tx, status, headTree);
  planBranchUpdate(tx, status.head);
  plan.files = await mergeUserChanges(tx, status.head ?? ledger.head, found);
  ledger.scannedAt = plan.decidedAt;
  plan.resetIndex ||= ledger.head !== status.head || plan.files.length > 0;
}

/**
 * Before the loop commits: accepts the user's commits on the run's branch, wherever the checkout is now. Returns
 * whether the run may still write to the checkout.
 */
export async function acceptUserCommits(tx: Transaction, written: string[] = []): Promise<boolean> {
  const { dir, ledger } = tx;
  const { current, branches } = await readRefs(dir);
  const tip = branches[ledger.branch] ?? null;
  const isBusy = (await operationIn(dir)) !== null;
  if (current === ledger.branch && !isBusy) {
    if (tip === ledger.head) planBranchUpdate(tx, tip);
    else await commitUserEdits(tx, await readRepairedStatus(tx), written);
    return true;
  }
  if (tip && tip !== ledger.head) await mergeUserChanges(tx, tip, null);
  if (isBusy && [current, operationBranch(dir)].includes(ledger.branch)) continueOnNewBranch(tx, branches);
  else planBranchUpdate(tx, tip);
  return false;
}

/** Continues on a new branch, because moving this one would break the merge or rebase that the user has open on it. */
export function continueOnNewBranch(tx: Transaction, branches: Record<string, string>): void {
  const { ledger } = tx;
  const occupied = ledger.branch;
  for (let count = 2; branches[ledger.branch]; count++) ledger.branch = `${ledger.asked}-${count}`;
  planBranchUpdate(tx, null);
  addNote(tx, 'repaired', `A person is at work on ${occupied}, so the run goes on in ${ledger.branch}.`);
}

/** Commits the actor's uncommitted work as the iteration's own. */
export async function commitPartial(tx: Transaction, message: Message): Promise<void> {
  const { ledger } = tx;
  const from = ledger.head;
  await addCommit(tx, await expectedTree(tx), message);
  attributeCommits(tx, from);
  ledger.partial = [];
}

/** Commits the user's edits and then any unfinished work, so that all of it is in history before some is taken out. */
export async function commitAllPending(tx: Transaction, subject: string): Promise<{ isOnBranch: boolean }> {
  const status = await readRepairedStatus(tx);
  const isOnBranch = isOnRunBranch(tx, status);
  await (isOnBranch ? commitUserEdits(tx, status) : acceptUserCommits(tx));
  await commitPartial(tx, { step: 'partial', subject });
  return { isOnBranch };
}

/** Resetting the index would lose a version that is only there. */
export async function saveStaged(tx: Transaction, status: Status, headTree: string): Promise<void> {
  const paths = pathsOf(status.entries.filter(({ isHalfStaged }) => isHalfStaged));
  if (paths.length === 0) return;
  const staged = await diffTrees(tx.dir, headTree, await git(tx.dir, ['write-tree']));
  const isHalfStaged = covering(paths);
  const tree = await editTree(
    tx.dir,
    headTree,
    staged.filter(({ path }) => isHalfStaged(path) && !isEnvFile(path)),
  );
  const restore = await saveChange(tx, 'staged', { without: headTree, with: tree });
  const text = `The staged version of ${listPaths(paths)} differed from the one on disk, and was saved.`;
  addNote(tx, 'person_edit', text, restore);
  tx.plan.resetIndex = true;
}

/** `onDisk` is the tree that the user left, or `null` if only their commits count. Returns the files to put back. */
async function mergeUserChanges(tx: Transaction, tip: string, onDisk: string | null): Promise<Change[]> {
  const { dir, ledger } = tx;
  const expected = await expectedTree(tx);
  if (tip === ledger.head && onDisk === expected) return [];
  await moveHeadToTip(tx, tip);
  const found = onDisk ?? (await expectedTree(tx));
  const putBack = reversed(refusedEdits(tx, await diffTrees(dir, expected, found)));
  const kept = await editTree(dir, found, putBack);
  if (putBack.length > 0) {
    await noteRefusedEdits(tx, putBack, await saveChange(tx, 'edit', { without: kept, with: found }));
    const isPutBack = covering(pathsOf(putBack));
    const committed = (await diffTrees(dir, ledger.tree, kept)).filter(({ path }) => isPutBack(path));
    const subject = `Put back ${listPaths(pathsOf(committed))}`;
    await addCommit(tx, await editTree(dir, ledger.tree, committed), { step: 'restore', subject });
  }
  const edited = pathsOf(await diffTrees(dir, await expectedTree(tx), kept));
  if (edited.length > 0) {
    await commitPartial(tx, {
      step: 'partial',
      subject: `Keep unfinished work on ${listPaths(pathsOf(ledger.partial))}`,
    });
    ledger.person = await addCommit(tx, kept, {
      step: 'person',
      subject: `Keep a person's edits to ${listPaths(edited)}`,
    });
    addNote(
      tx,
      'person_edit',
      `A person changed ${listPaths(edited)} between turns. That has a commit of its own; keep it.`,
    );
  }
  return putBack;
}

/** Takes the commits that the user has made on the run's branch as they are. */
export async function moveHeadToTip(tx: Transaction, tip: string): Promise<void> {
  const { dir, ledger } = tx;
  if (tip === ledger.head) return;
  const [tree] = await Promise.all([
    treeOf(dir, tip),
    flushGitWrites(dir, ledger.scannedAt, [branchRef(ledger.branch)]),
  ]);
  const changed = pathsOf(await diffTrees(dir, ledger.tree, tree));
  const what = changed.length > 0 ? `, changing ${listPaths(changed)}` : '';
  if (await descends(dir, tip, ledger.head))
    addNote(tx, 'person_edit', `A person committed on the run's branch${what}.`);
  else addNote(tx, 'person_edit', `A person rewrote the run's branch${what}.`, saveHistory(tx, ledger.head));
  const isChanged = covering(changed);
  Object.assign(ledger, {
    head: tip,
    tree,
    person: tip,
    partial: ledger.partial.filter(({ path }) => !isChanged(path)),
  });
}

/** The charter changes only by command, and the memory is never lost. */
function refusedEdits({ checkout }: Transaction, changes: Change[]): Change[] {
  const losesMemory = changes.some(({ path, after }) => !after && within(path, GRAPH));
  return changes.filter(
    ({ path, after }) =>
      (isCharter(path, checkout.charterPath) && path !== CONFIG_FILE) ||
      (losesMemory && within(path, OWN_FOLDER) && !(path === CONFIG_FILE && after)),
  );
}

async function noteRefusedEdits(tx: Transaction, putBack: Change[], restore: string): Promise<void> {
  const edit = putBack.find(({ path, before }) => before && isCharter(path, tx.checkout.charterPath));
  if (edit) {
    const text = `An edit to ${edit.path} was set aside, and the charter in force is unchanged. \`ouroboros charter adopt\` applies it.`;
    addNote(tx, 'charter_edit', text, restore);
  }
  const others = pathsOf(putBack.filter((change) => change !== edit));
  if (others.length > 0)
    addNote(tx, 'restored', `Put back ${listPaths(others)}, which the run cannot do without.`, restore);
}
