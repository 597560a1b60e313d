import { posix } from 'node:path';
import { applyChange } from '../git/apply-change.ts';
import { git } from '../git/command.ts';
import { autostashesIn, isLinked } from '../git/git-folder.ts';
import { covering } from '../git/paths.ts';
import { descends, type LogEntry, listWorktrees, resolveCommit } from '../git/refs.ts';
import { type Change, diffTrees, editTree, pathsOf } from '../git/trees.ts';
import { saveCommit } from '../transaction/saved-refs.ts';
import { addNote, type Transaction } from '../transaction/transaction.ts';
import { userOnlyPaths } from '../user-edits/user-only-paths.ts';
import type { CheckoutState } from './checkout-state.ts';

/** Restores the stash list of before the turn. Returns `tree` with what the actor left stashed, where that applies. */
export async function restoreStashes(tx: Transaction, state: CheckoutState, tree: string): Promise<string> {
  if (state.userTookOver) return tree;
  const { dir, plan } = tx;
  const { turn, refs } = state;
  const drop: string[] = [];
  for (const stash of missingFrom(turn.refs.stashes, refs.stashes)) {
    if (stash.at <= turn.endedAt && (await wasMadeHere(tx, state, stash))) drop.push(stash.commit);
  }
  const store: LogEntry[] = [];
  for (const stash of missingFrom(refs.stashes, turn.refs.stashes)) {
    if (!isLinked(dir) || (await wasAppliedTo(tx, tree, stash.commit))) store.push(stash);
  }
  if (drop.length > 0 || store.length > 0) plan.stashes = { drop, store };
  if (store.length > 0)
    addNote(tx, 'repaired', "An agent popped or dropped a stash of the user's. It is in the stash list again.");

  const isUserOnly = userOnlyPaths(tx);
  const isUsers = ({ path }: Change): boolean => isUserOnly(path);
  let combined = tree;
  for (const stash of [...drop, ...(state.operation ? await autostashesIn(dir) : [])]) {
    const untracked = await stashedFiles(dir, stash);
    const stashed = await editTree(
      dir,
      stash,
      untracked.filter((change) => !isUsers(change)),
    );
    const applied = turn.access === 'write' ? await applyChange(dir, combined, `${stash}^`, stashed) : null;
    const result = applied ? 'They are part of its work again' : 'They were set aside';
    const text = `An agent left changes in a stash. ${result}.`;
    addNote(tx, 'repaired', text, `git stash apply ${saveCommit(tx, 'stash', stash)}`);
    combined = applied ?? combined;
    plan.files = plan.files.concat(untracked.filter(isUsers));
  }
  return combined;
}

/** All worktrees share one list, and only a stash's message says where it was made. */
async function wasMadeHere(tx: Transaction, { status, refs }: CheckoutState, stash: LogEntry): Promise<boolean> {
  const places = [tx.ledger.branch, status.branch ?? '(no branch)'];
  const place = stash.message.match(/^(?:WIP on|On) (.+?):/)?.[1] ?? '';
  if (places.includes(place)) return true;
  // Before 2.36, git wrote only the last part of the branch's name, which a branch of the user's may share.
  const fits = (branch: string): boolean => posix.basename(branch) === place;
  if (!places.some(fits)) return false;
  for (const { branch } of await listWorktrees(tx.dir)) {
    const tip = branch && fits(branch) && !places.includes(branch) && refs.branches[branch];
    if (tip && (await descends(tx.dir, tip, `${stash.commit}^`))) return false;
  }
  return true;
}

function missingFrom(list: LogEntry[], entries: LogEntry[]): LogEntry[] {
  return entries.filter((entry) => !list.some(({ commit }) => commit === entry.commit));
}

async function wasAppliedTo({ dir, ledger }: Transaction, tree: string, stash: string): Promise<boolean> {
  const isChanged = covering(pathsOf(await diffTrees(dir, ledger.tree, tree)));
  return pathsOf(await diffTrees(dir, `${stash}^`, stash)).some(isChanged);
}

/** The untracked files that `git stash -u` took along. */
async function stashedFiles(dir: string, stash: string): Promise<Change[]> {
  const untracked = await resolveCommit(dir, `${stash}^3`);
  return untracked ? diffTrees(dir, await git(dir, ['mktree']), untracked) : [];
}
