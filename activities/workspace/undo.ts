// An undo is built from trees alone, because the run may have stopped and its branch may be checked out nowhere.

import { join } from 'node:path';
import { GRAPH } from '../memory/layout.ts';
import { applyWhatFits } from './git/apply-change.ts';
import type { Checkout } from './git/checkout.ts';
import { editFolder } from './git/edit-folder.ts';
import { statOf } from './git/file-names.ts';
import { gitDirOf, operationBranch, operationIn } from './git/git-folder.ts';
import { covering, listPaths } from './git/paths.ts';
import { branchRef, listWorktrees, resolveCommit } from './git/refs.ts';
import { readStatus } from './git/status.ts';
import { diffTrees, pathsOf, stageChanges, treeOf } from './git/trees.ts';
import { spansOf } from './revert.ts';
import { loadLedger, recall, remember } from './transaction/ledger.ts';
import type { Span } from './transaction/ledger-schema.ts';
import { saveChange } from './transaction/saved-refs.ts';
import {
  addCommit,
  beginTransaction,
  commitTransaction,
  planBranchUpdate,
  type Transaction,
  transactionOn,
} from './transaction/transaction.ts';
import { moveHeadToTip } from './user-edits/user-edits.ts';
import { userOnlyPaths } from './user-edits/user-only-paths.ts';

/** An iteration's change: the commits after `from`, up to `commit`. */
export interface IterationWork {
  n: number;
  from: string;
  commit: string;
}

export interface Removal {
  /** The work to take out, and the work after it that is in the tree. Both are oldest first. */
  works: IterationWork[];
  later: IterationWork[];
}

/** `absent`: the branch no longer has the change. `busy`: the user must first put something right. */
export type UndoObstacle =
  { kind: 'conflict'; files: string[]; iterations: number[] } | { kind: 'absent' } | { kind: 'busy'; text: string };

interface Undo extends Removal {
  /** The same undo is made once. */
  id: string;
  /** The iteration that the user named. */
  iteration: number;
  subject: string;
  reason: string;
  /** Writes to the memory below this root, given the commit that reverts. `null` for a run with no memory. */
  record: ((root: string, commit: string) => { subject: string; criteria: string[] }) | null;
}

type Undone = { kind: 'undone'; restore: string; criteria: string[] };

/** The checkout that has the run's branch, or else any folder of its repository. `null` if none is left. */
export async function placeOfBranch(checkout: Checkout, origin: string): Promise<Checkout | null> {
  const root = [checkout.dir, origin].find((dir) => statOf(dir, '.git'));
  if (!root) return null;
  const { branch } = await loadLedger({ ...checkout, dir: root });
  const holder = (await listWorktrees(root)).find(
    (worktree) => statOf(worktree.path, '.git') && [worktree.branch, operationBranch(worktree.path)].includes(branch),
  );
  return { ...checkout, dir: holder?.path ?? root };
}

/** Says whether the undo could be made on the branch as it stands, once the work in `first` is out. It only reads. */
export async function findUndoObstacle(
  checkout: Checkout,
  removal: Removal,
  first: IterationWork[],
): Promise<UndoObstacle | null> {
  const ledger = await loadLedger(checkout);
  const tx = transactionOn(checkout, ledger, ledger.iteration);
  const tip = await resolveCommit(tx.dir, branchRef(ledger.branch));
  if (!tip) return branchIsGone(tx);
  const { tree } = await takeOut(tx, await treeOf(tx.dir, tip), first);
  const without = await treeAfter(tx, tree, removal);
  return typeof without === 'string' ? null : without;
}

/**
 * Reverts the work and records that in the memory, both or neither. `accept` is called once nothing stands in the way,
 * before anything has changed. The user's uncommitted files stay as they are.
 */
export async function undoWork(
  checkout: Checkout,
  undo: Undo,
  accept = (): void => {},
): Promise<Undone | UndoObstacle> {
  const tx = await beginTransaction(checkout, undo.iteration);
  const { dir, ledger, plan } = tx;
  const key = `undo ${undo.id}`;
  const answer = recall<Undone>(ledger, key);
  if (answer) return answer;
  const tip = await resolveCommit(dir, branchRef(ledger.branch));
  if (!tip) return branchIsGone(tx);
  await moveHeadToTip(tx, tip);
  const found = ledger.tree;
  const tree = await treeAfter(tx, found, undo);
  if (typeof tree !== 'string') return tree;

  const restore = await saveChange(tx, 'undone', { without: tree, with: found });
  await addCommit(tx, tree, { step: 'undo', subject: undo.subject, body: undo.reason });
  // As after any edit of the user's: the checks and the metric get a new baseline, and no critic is shown the revert.
  ledger.person = ledger.head;
  const criteria = await commitRecord(tx, undo);

  const status = await readStatus(dir, checkout.charterPath, { readOnly: true });
  const operation = await operationIn(dir);
  if (operation && [status.branch, operationBranch(dir)].includes(ledger.branch))
    return { kind: 'busy', text: `A git ${operation} is in progress in ${dir}. Finish it or call it off.` };
  const files = status.branch === ledger.branch ? await diffTrees(dir, found, ledger.tree) : [];
  const dirty = pathsOf(status.entries).filter(covering(pathsOf(files)));
  if (dirty.length > 0)
    return { kind: 'busy', text: `${dir} has uncommitted changes to ${listPaths(dirty)}. Commit or stash them.` };

  const isUserOnly = userOnlyPaths(tx);
  plan.files = files.filter(({ path, after }) => after || !isUserOnly(path));
  plan.resetIndex = files.length > 0 && status.isIndexClean;
  planBranchUpdate(tx, tip);
  const undone = remember<Undone>(ledger, key, { kind: 'undone', restore, criteria });
  accept();
  await commitTransaction(tx);
  // Resetting the index would lose what the user has staged.
  if (files.length > 0 && !plan.resetIndex)
    await stageChanges(dir, files, { GIT_INDEX_FILE: join(gitDirOf(dir), 'index') });
  return undone;
}

function branchIsGone({ dir, ledger }: Transaction): UndoObstacle {
  return { kind: 'busy', text: `The branch ${ledger.branch} is no longer in ${dir}. Restore it.` };
}

async function commitRecord(tx: Transaction, { record }: Undo): Promise<string[]> {
  if (!record) return [];
  const { head, tree } = tx.ledger;
  const edited = await editFolder(tx.dir, { tree, folder: GRAPH }, (root) => record(root, head));
  await addCommit(tx, edited.tree, { step: 'record', subject: edited.result.subject });
  return edited.result.criteria;
}

async function treeAfter(tx: Transaction, from: string, removal: Removal): Promise<string | UndoObstacle> {
  for (const { commit } of removal.works) if (!(await resolveCommit(tx.dir, commit))) return { kind: 'absent' };
  const { tree, conflicts } = await takeOut(tx, from, removal.works);
  if (conflicts.length > 0)
    return { kind: 'conflict', files: conflicts, iterations: await builtOn(tx, removal, conflicts) };
  return tree === from ? { kind: 'absent' } : tree;
}

async function takeOut(
  tx: Transaction,
  from: string,
  works: IterationWork[],
): Promise<{ tree: string; conflicts: string[] }> {
  let tree = from;
  const conflicts: string[] = [];
  for (const work of works.toSorted((one, other) => other.n - one.n)) {
    for (const span of (await commitsOf(tx, work)).toReversed()) {
      const applied = await applyWhatFits(tx.dir, tree, span.to, span.from);
      tree = applied.tree;
      conflicts.push(...applied.conflicts);
    }
  }
  return { tree, conflicts: [...new Set(conflicts)] };
}

/** The later iterations whose changes to these files cannot be made again without the work. */
async function builtOn(tx: Transaction, { works, later }: Removal, files: string[]): Promise<number[]> {
  const { dir } = tx;
  const isConflicting = covering(files);
  const dependent = new Set<number>();
  let tree = await treeOf(dir, works[0]?.from ?? tx.ledger.head);
  for (const work of later) {
    for (const { from, to } of await commitsOf(tx, work)) {
      if (!pathsOf(await diffTrees(dir, from, to)).some(isConflicting)) continue;
      const applied = await applyWhatFits(dir, tree, from, to);
      tree = applied.tree;
      if (applied.conflicts.some(isConflicting)) dependent.add(work.n);
    }
  }
  return [...dependent];
}

/** The list of an iteration's commits is forgotten when its branch starts again. */
async function commitsOf(tx: Transaction, { n, from, commit }: IterationWork): Promise<Span[]> {
  const spans = await spansOf(tx, n);
  if (spans.at(-1)?.to === commit) return spans;
  return (await resolveCommit(tx.dir, commit)) ? [{ from, to: commit }] : [];
}
