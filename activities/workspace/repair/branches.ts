import { commandLine } from '../../../core/shell.ts';
import { applyChange } from '../git/apply-change.ts';
import { fields, git } from '../git/command.ts';
import { isLinked } from '../git/git-folder.ts';
import { descends, isTaskBranch, listWorktrees, readReflog, resolveCommit } from '../git/refs.ts';
import { type Entry, snapshot } from '../git/status.ts';
import { treeOf } from '../git/trees.ts';
import { isLandingBranch } from '../land/destination.ts';
import { saveChange, saveCommit, saveHistory } from '../transaction/saved-refs.ts';
import { addNote, type Transaction } from '../transaction/transaction.ts';
import type { CheckoutState } from './checkout-state.ts';

/** The last of an agent's commits that stay, and the tree of all its work. */
export interface Outcome {
  commit: string;
  tree: string;
}

interface Trees {
  start: string;
  headTree: string;
  onDisk: string;
  /** What makes `onDisk` of `headTree`. */
  entries: Entry[];
}

/** Finds the actor's work, wherever it left HEAD, and expresses it on the run's branch. */
export async function collectWork(tx: Transaction, state: CheckoutState, trees: Trees): Promise<Outcome> {
  const { dir, ledger } = tx;
  const { status, tip, operation } = state;
  const commit = tip && (await descends(dir, tip, ledger.head)) ? tip : ledger.head;
  // After an amend or reset the commits do not stay, but the tree is still what the actor meant to leave.
  if (!status.head || (status.branch === ledger.branch && !operation)) return { commit, tree: trees.onDisk };

  const from = operation ? status.head : await forkPoint(tx, state, status.head);
  if (!operation && from === ledger.head && (await descends(dir, status.head, commit))) {
    return { commit: status.head, tree: trees.onDisk };
  }
  // What a half-done operation staged is its own doing, as `git merge --abort` also assumes.
  const unstaged = trees.entries.filter(({ isStaged }) => !isStaged);
  const wanted = operation ? await snapshot(dir, status, trees.headTree, unstaged) : trees.onDisk;
  const onto = commit === ledger.head ? trees.start : await treeOf(dir, commit);
  const tree = await applyChange(dir, onto, from, wanted);
  if (operation || !tree) {
    const restore = await saveChange(tx, 'unfinished', {
      without: tree ?? (await treeOf(dir, from)),
      with: trees.onDisk,
    });
    const text = operation
      ? `The actor left a ${operation} half done. It was called off, and its changes set aside.`
      : "The actor's work away from the run's branch conflicts with that branch, and was set aside.";
    addNote(tx, 'repaired', text, restore);
  }
  return { commit, tree: tree ?? onto };
}

/** Plans the checkout's way back to the loop's head, saving every commit that this leaves behind. */
export async function returnToBranch(tx: Transaction, { turn, status, tip, operation }: CheckoutState): Promise<void> {
  const { dir, ledger, plan } = tx;
  plan.forgetOperation = operation !== null;
  if (!tip) addNote(tx, 'repaired', `An agent deleted the branch ${ledger.branch}. It was made again.`);
  else if (!(await descends(dir, ledger.head, tip))) {
    const whose =
      turn.access === 'write' ? 'The actor made commits that may not stay' : 'A read-only turn made commits';
    const [kind, text] = (await descends(dir, tip, ledger.head))
      ? (['undone', `${whose}. They were taken off the branch.`] as const)
      : (['repaired', "An agent rewrote the run's history. The history was put back; never amend or rebase."] as const);
    addNote(tx, kind, text, saveHistory(tx, tip));
  } else if (!(await descends(dir, tip, tx.before.head))) {
    addNote(tx, 'repaired', "An agent reset the run's branch. The history was put back; never reset it.");
  }
  if (status.branch === ledger.branch) return;
  plan.attach = { from: status.branch };
  const hasStrayCommits = status.head && !(await descends(dir, ledger.head, status.head));
  const text = `An agent left the checkout on ${status.branch ?? 'a detached HEAD'}. It is back on ${ledger.branch}; stay there.`;
  addNote(tx, 'repaired', text, hasStrayCommits && status.head ? saveHistory(tx, status.head) : null);
}

/** Reports the user's branches that an agent moved or deleted. Only the user moves them back. */
export async function noteMovedBranches(tx: Transaction, { turn, refs }: CheckoutState): Promise<void> {
  const { dir, ledger } = tx;
  // `land` and a backlog's tasks move their own branches at any time.
  const moved = Object.entries(turn.refs.branches).filter(
    ([name, was]) =>
      name !== ledger.branch && !isLandingBranch(name) && !isTaskBranch(name) && refs.branches[name] !== was,
  );
  if (moved.length === 0) return;
  const [worktrees, log] = await Promise.all([listWorktrees(dir), readReflog(dir, 'HEAD')]);
  const visited = log.filter(({ at }) => at > turn.openedAt - 1000).map(({ message }) => message.split(' to ').at(-1));
  for (const [name, was] of moved) {
    const isElsewhere = name !== refs.current && worktrees.some(({ branch }) => branch === name);
    if (isElsewhere || (isLinked(dir) && !visited.includes(name))) continue;
    const action = refs.branches[name]
      ? `committed on or moved the branch ${name}, which was left as it is now`
      : `deleted the branch ${name}`;
    const restore = `git branch --force ${commandLine(name)} ${saveCommit(tx, 'branch', was)}`;
    const now = refs.branches[name];
    if (now) saveCommit(tx, 'commits', now);
    addNote(tx, 'repaired', `An agent ${action}. It stood at ${was.slice(0, 8)} before.`, restore);
  }
}

/** The commit that the agent started from: the nearest ancestor of `commit` that existed before the turn. */
async function forkPoint({ dir, ledger }: Transaction, { turn }: CheckoutState, commit: string): Promise<string> {
  const known = [ledger.head, ...Object.values(turn.refs.branches)].map((tip) => `^${tip}\n`).join('');
  const args = ['rev-list', '--first-parent', '--ignore-missing', commit, '--stdin', '--not', '--remotes'];
  const oldest = fields(await git(dir, args, { input: known }), '\n').at(-1);
  return oldest ? ((await resolveCommit(dir, `${oldest}^`)) ?? ledger.head) : commit;
}
