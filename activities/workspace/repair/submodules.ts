import { join } from 'node:path';
import { commandLine } from '../../../core/shell.ts';
import { git, nulTerminated, tryGit } from '../git/command.ts';
import { changedAfter } from '../git/file-clock.ts';
import { statOf } from '../git/file-names.ts';
import { clearLocks, gitDirOf, isLinked } from '../git/git-folder.ts';
import { flushGitWrites } from '../git/objects.ts';
import { listPaths, protectedIn } from '../git/paths.ts';
import { type Entry, type Status, snapshot } from '../git/status.ts';
import {
  copySubmoduleCommits,
  type DirtySubmodule,
  dirtySubmodules,
  readSubmoduleStatus,
  submoduleRef,
} from '../git/submodules.ts';
import { diffTrees, editTree, isSubmodule, pathsOf, reversed, treeOf } from '../git/trees.ts';
import { writeChanges } from '../git/working-tree.ts';
import { addNote, addNotes, makeCommit, type Transaction } from '../transaction/transaction.ts';
import { filterCommittable, leftOutNotes } from '../user-edits/left-out.ts';
import type { EndedTurn } from './checkout-state.ts';
import { addsCredential } from './credentials.ts';

/**
 * Commits what a turn left uncommitted inside submodules, on a detached HEAD so that none of their branches moves. The
 * submodule has then moved, which is a change to keep, review or undo like any other. Returns those submodules.
 */
export async function commitInSubmodules(tx: Transaction, turn: EndedTurn): Promise<string[]> {
  // Without the list, the user's files cannot be told from the turn's.
  if (!turn.dirtyInSubmodules) return [];
  const committed: string[] = [];
  const isChanged = changedAfter(tx.dir, turn.endedAt);
  const isLate = (path: string): boolean => isChanged(path) && !committed.includes(path);
  for (const submodule of await dirtySubmodules(tx.dir)) {
    const status = await readSubmoduleStatus(tx.dir, submodule);
    const entries = await changesOfTurn(tx, turn, submodule, status, isLate);
    if (entries.length === 0) continue;
    await clearLocks(join(tx.dir, submodule.path), [], turn.endedAt);
    const obstacle = await commitEntries(tx, submodule, status, entries);
    if (obstacle)
      addNote(tx, 'left_out', `Left the changes in the submodule ${submodule.path} uncommitted: ${obstacle}.`);
    else committed.push(submodule.path);
  }
  return committed;
}

/** Keeps the submodule commits of the actor's work from being lost, and reports those that are on no remote. */
export async function keepSubmoduleCommits(tx: Transaction, start: string, tree: string): Promise<void> {
  if (!statOf(tx.dir, '.gitmodules')) return;
  for (const { path, after } of await diffTrees(tx.dir, start, tree)) {
    if (!after || !isSubmodule(after) || !statOf(tx.dir, `${path}/.git`)) continue;
    const dir = join(tx.dir, path);
    if (!(await tryGit(dir, ['rev-list', '-1', after.id, '--not', '--remotes']))) continue;
    await flushGitWrites(dir, tx.before.scannedAt, []);
    await git(dir, ['update-ref', submoduleRef(after.id), after.id]);
    const isStranded = isLinked(tx.dir) && (await copySubmoduleCommits(tx.dir)).includes(gitDirOf(dir));
    const text = `The submodule ${listPaths([path])} moved to the new commit ${after.id.slice(0, 8)}, which is on no remote. Push it before you share the branch. It is in ${isStranded ? dir : 'your checkout of the submodule'}.`;
    addNote(tx, 'submodule', text);
  }
}

async function changesOfTurn(
  tx: Transaction,
  turn: EndedTurn,
  { path: prefix, hasNewFiles }: DirtySubmodule,
  status: Status,
  isLate: (path: string) => boolean,
): Promise<Entry[]> {
  const users = new Set(turn.dirtyInSubmodules);
  const isTouched = changedAfter(tx.dir, turn.openedAt);
  // What a check builds in a submodule stays, for the next one.
  const takesNew = hasNewFiles && turn.access !== 'check';
  const changed = status.entries
    .filter(({ isNew, isStaged }) => takesNew || !isNew || isStaged)
    .map((entry) => ({ ...entry, path: `${prefix}/${entry.path}` }))
    .filter(({ path }) => !isLate(path));
  const mixed = pathsOf(changed.filter(({ path, isDeleted }) => users.has(path) && !isDeleted && isTouched(path)));
  if (mixed.length > 0) {
    const text = `An agent changed ${listPaths(mixed)}, which had uncommitted changes already. That was neither committed nor undone.`;
    addNote(tx, 'left_out', text);
  }
  const own = changed.filter(({ path }) => !users.has(path));
  const { committable, leftOut } = await filterCommittable(tx.dir, own, { charterPath: tx.checkout.charterPath });
  addNotes(tx, leftOutNotes(leftOut, {}));
  return committable.map((entry) => ({ ...entry, path: entry.path.slice(prefix.length + 1) }));
}

/** The outer repository sees only that a submodule has moved, so globs that reach into one are applied here. */
async function restoreProtected(tx: Transaction, prefix: string, head: string, tree: string): Promise<string> {
  const dir = join(tx.dir, prefix);
  const isProtected = protectedIn(tx.checkout);
  const edits = (await diffTrees(dir, head, tree)).filter(({ path }) => isProtected(`${prefix}/${path}`));
  if (edits.length === 0) return tree;
  const saved = await makeCommit({ ...tx, dir }, tree, [head], { step: 'saved', subject: 'What was set aside' });
  await git(dir, ['update-ref', submoduleRef(saved), saved]);
  await writeChanges(dir, reversed(edits));
  const paths = pathsOf(edits);
  const text = `An agent changed ${listPaths(paths.map((path) => `${prefix}/${path}`))}, which no agent may. That was put back.`;
  addNote(tx, 'restored', text, commandLine('git', '-C', prefix, 'checkout', submoduleRef(saved), '--', ...paths));
  return editTree(dir, tree, reversed(edits));
}

/** Returns what kept it from committing, if anything did. */
async function commitEntries(
  tx: Transaction,
  { path }: DirtySubmodule,
  status: Status,
  entries: Entry[],
): Promise<string | null> {
  const dir = join(tx.dir, path);
  const { head, operation, hasConflicts } = status;
  if (!head || operation || hasConflicts) return `a ${operation ?? 'merge'} is half done there. Finish or abort it`;
  const headTree = await treeOf(dir, head);
  const onDisk = await snapshot(dir, status, headTree, entries);
  if (await addsCredential(dir, head, onDisk, tx.checkout.secrets))
    return 'they hold a credential. Read it from the environment';
  const tree = await restoreProtected(tx, path, head, onDisk);
  if (tree !== headTree) {
    const subject = `Change ${listPaths(pathsOf(entries))}`;
    const commit = await makeCommit({ ...tx, dir }, tree, [head], { step: 'work', subject });
    const input = `update ${submoduleRef(commit)} ${commit}\nupdate HEAD ${commit} ${head}\n`;
    await git(dir, ['update-ref', '-m', 'ouroboros', '--no-deref', '--stdin'], { input });
  }
  const reset = ['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul'];
  await git(dir, reset, { input: nulTerminated(pathsOf(entries)), env: { GIT_LITERAL_PATHSPECS: '1' } });
  return null;
}
