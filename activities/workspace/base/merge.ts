// A clean merge is one commit. A merge with conflicts is committed with the run's side of each conflicting file, and the
// versions with markers are left to the actor as uncommitted work. Until a critic has passed the resolution, the ledger
// says how to go back.

import { commandLine } from '../../../core/shell.ts';
import { applyWhatFits } from '../git/apply-change.ts';
import type { Checkout } from '../git/checkout.ts';
import { fields, literal, tryGit } from '../git/command.ts';
import { statOf } from '../git/file-names.ts';
import type { Merged } from '../git/merge-trees.ts';
import { covering, listPaths, protectedIn } from '../git/paths.ts';
import { descends, resolveCommit, runRef } from '../git/refs.ts';
import { type Change, diffTrees, editTree, isSubmodule, pathsOf, treeOf } from '../git/trees.ts';
import { readRepairedStatus } from '../repair/emptied-files.ts';
import { closeAbandonedTurn } from '../repair/reconcile-turn.ts';
import { treeWithout } from '../revert.ts';
import { loadLedger, recall, remember } from '../transaction/ledger.ts';
import { saveHistory } from '../transaction/saved-refs.ts';
import {
  addCommit,
  beginTransaction,
  commitTransaction,
  makeCommit,
  type Transaction,
} from '../transaction/transaction.ts';
import { commitAllPending, commitUserEdits, isOnRunBranch } from '../user-edits/user-edits.ts';
import { userOnlyPaths } from '../user-edits/user-only-paths.ts';
import { commitsBehind } from './distance.ts';
import { mergeWithBase } from './merge-with-base.ts';

interface Incoming {
  iteration: number;
  /** The base's name, and its commit to merge. */
  name: string;
  tip: string;
}

/** `later`: the checkout is not ready. `blocked`: only the user can clear the way. */
export type MergeResult =
  | { kind: 'contained' | 'later' }
  | { kind: 'merged'; commits: number; files: string[] }
  | { kind: 'conflict'; commits: number; files: string[] }
  | { kind: 'blocked'; reason: string };

const MARKER = '^(<{7,}|>{7,}|\\|{7,})( |$)|^={7}\r?$';

/** Merges the base into the run's branch if that is clean. With a conflict it changes nothing. */
export async function mergeBase(checkout: Checkout, incoming: Incoming): Promise<MergeResult> {
  const tx = await beginTransaction(checkout, incoming.iteration);
  const { dir, ledger } = tx;
  const key = `merge ${incoming.iteration} ${incoming.tip}`;
  const answer = recall<MergeResult>(ledger, key);
  if (answer) return answer;
  if (await descends(dir, ledger.head, incoming.tip)) return { kind: 'contained' };
  if (await closeAbandonedTurn(tx)) return mergeBase(checkout, incoming);
  const merged = await prepare(tx, incoming);
  if ('kind' in merged) return merged;

  const commits = await commitsBehind(dir, ledger.head, [incoming.tip]);
  if (merged.conflicts.length > 0) return { kind: 'conflict', commits, files: merged.conflicts };
  const files = pathsOf(await commitMerge(tx, incoming, merged.tree, merged.tree));
  ledger.base = incoming.tip;
  const result = remember<MergeResult>(ledger, key, { kind: 'merged', commits, files: files.slice(0, 50) });
  await commitTransaction(tx);
  return result;
}

/** Puts the merge, with its conflicts, in the checkout for the actor. It is safe to repeat. */
export async function beginResolution(checkout: Checkout, incoming: Incoming): Promise<void> {
  const tx = await beginTransaction(checkout, incoming.iteration);
  const { dir, ledger, plan } = tx;
  const key = `resolve ${incoming.iteration}`;
  if (recall(ledger, key) || ledger.merge) return;
  if (await closeAbandonedTurn(tx)) return beginResolution(checkout, incoming);
  const merged = await prepare(tx, incoming);
  remember(ledger, key, true);
  // The user has stepped in since the conflict was found. With no merge open, the iteration cannot be kept.
  if ('kind' in merged) return commitTransaction(tx);

  const { head: before, person } = ledger;
  const isConflicting = covering(merged.conflicts);
  const ourSide = (await diffTrees(dir, merged.tree, ledger.tree)).filter(({ path }) => isConflicting(path));
  await commitMerge(tx, incoming, await editTree(dir, merged.tree, ourSide), merged.tree);
  ledger.partial = await diffTrees(dir, ledger.tree, merged.tree);
  ledger.withPartial = { on: ledger.tree, tree: merged.tree };
  const marked = await makeCommit(tx, merged.tree, [ledger.head], { step: 'conflict', subject: 'The conflicts' });
  plan.refs[runRef(checkout.run, 'conflict')] = marked;
  const { iteration, tip } = incoming;
  ledger.merge = { iteration, tip, before, person, commit: ledger.head, marked, files: merged.conflicts };
  await commitTransaction(tx);
}

/**
 * The files that have more lines like conflict markers than the two sides had, of the conflicting ones and `changed`.
 * `null` when no merge is open.
 */
export async function filesWithMarkers(checkout: Checkout, changed: string[]): Promise<string[] | null> {
  const { merge, head } = await loadLedger(checkout);
  if (!merge) return null;
  const paths = [...new Set([...merge.files, ...changed])];
  const countIn = async (commit: string): Promise<Map<string, number>> => {
    const grep = ['grep', '--no-color', '-I', '-c', '-z', '-E', MARKER, commit, '--', ...paths.map(literal)];
    const lines = fields(await tryGit(checkout.dir, grep), '\n').map((line) => line.split('\0'));
    return new Map(lines.map(([name = '', count]) => [name.slice(commit.length + 1), Number(count)]));
  };
  const [now, ours, theirs] = await Promise.all([countIn(head), countIn(merge.before), countIn(merge.tip)]);
  // A heading's underline can look like one marker, so the count may be both sides' sum. A whole conflict adds three.
  return [...now].flatMap(([path, count]) => {
    const known = [ours.get(path) ?? 0, theirs.get(path) ?? 0] as const;
    return count > Math.min(known[0] + known[1], Math.max(...known) + 2) ? path : [];
  });
}

/** The resolution stays, and with it the merge. */
export async function keepResolution(checkout: Checkout): Promise<void> {
  const tx = await beginTransaction(checkout);
  if (!tx.ledger.merge) return;
  Object.assign(tx.ledger, { base: tx.ledger.merge.tip, reviewed: tx.ledger.head, merge: null });
  await commitTransaction(tx);
}

/**
 * Takes the branch back to before the open merge, since a revert would leave the base counted as merged. What the user
 * has changed since, outside the conflicting files, stays. Returns the command that brings the attempt back.
 */
export async function abandonResolution(checkout: Checkout, iteration: number): Promise<string | null> {
  const tx = await beginTransaction(checkout, iteration);
  const { dir, ledger } = tx;
  const key = `abandon ${iteration}`;
  const { merge } = ledger;
  if (!merge) return recall<string>(ledger, key) ?? null;
  if (await closeAbandonedTurn(tx)) return abandonResolution(checkout, iteration);
  const { isOnBranch } = await commitAllPending(tx, 'Keep an unfinished merge');

  const attempt = ledger.tree;
  const restore = remember(ledger, key, saveHistory(tx, ledger.head));
  const isConflicting = covering(merge.files);
  const since = await diffTrees(dir, merge.commit, (await treeWithout(tx, [merge.iteration])) ?? attempt);
  const edited = await editTree(
    dir,
    merge.commit,
    since.filter(({ path }) => !isConflicting(path)),
  );
  Object.assign(ledger, { head: merge.before, tree: await treeOf(dir, merge.before), merge: null });
  const { tree } = await applyWhatFits(dir, ledger.tree, merge.commit, edited);
  const subject = "Keep a person's edits from during a merge";
  ledger.person = (await addCommit(tx, tree, { step: 'person', subject })) ?? merge.person;
  if (isOnBranch) planFiles(tx, await diffTrees(dir, attempt, ledger.tree));
  await commitTransaction(tx);
  return restore;
}

/** Takes in the user's edits and works out the merge, or says why there can be none now. */
async function prepare(tx: Transaction, { name, tip }: Incoming): Promise<Merged | MergeResult> {
  const { dir, ledger, checkout } = tx;
  const status = await readRepairedStatus(tx);
  if (!isOnRunBranch(tx, status) || ledger.partial.length > 0) return { kind: 'later' };
  await commitUserEdits(tx, status);
  const merged = await mergeWithBase(checkout, ledger.head, tip);
  if (!merged) return { kind: 'blocked', reason: `It shares no history with ${ledger.branch}.` };
  const guarded = merged.conflicts.filter(protectedIn(checkout));
  if (guarded.length > 0)
    return { kind: 'blocked', reason: `It conflicts in ${listPaths(guarded)}, which no agent may change.` };
  const reason = await obstacleOnDisk(dir, name, await diffTrees(dir, ledger.tree, merged.tree));
  return reason ? { kind: 'blocked', reason } : merged;
}

/** What could not be written would be taken for the user's edit, and committed over the base's version. */
async function obstacleOnDisk(dir: string, name: string, changes: Change[]): Promise<string | null> {
  const inTheWay = changes.filter(({ path, before }) => !before && statOf(dir, path)?.isDirectory() === false);
  if (inTheWay.length > 0)
    return `${name} adds ${listPaths(pathsOf(inTheWay))}, and ${dir} has an untracked file there. Move it away.`;
  for (const { path, after } of changes) {
    if (!after || !isSubmodule(after) || !statOf(dir, `${path}/.git`)) continue;
    if (!(await resolveCommit(`${dir}/${path}`, after.id)))
      return `It needs a commit that the submodule ${path} lacks. Run \`${commandLine('git', '-C', `${dir}/${path}`, 'fetch')}\`.`;
  }
  return null;
}

/** Commits `tree` as the merge, and plans to give the checkout `onDisk`. Returns the files that this changes. */
async function commitMerge(tx: Transaction, { name, tip }: Incoming, tree: string, onDisk: string): Promise<Change[]> {
  const { dir, ledger } = tx;
  const files = await diffTrees(dir, ledger.tree, onDisk);
  const subject = `Merge ${name} into ${ledger.branch}`;
  ledger.head = await makeCommit(tx, tree, [ledger.head, tip], { step: 'merge', subject });
  ledger.tree = tree;
  // As after any edit of the user's: the checks and the metric get a new baseline, and no critic is shown these files.
  if (files.length > 0) ledger.person = ledger.head;
  planFiles(tx, files);
  return files;
}

export function planFiles(tx: Transaction, files: Change[]): void {
  const isUserOnly = userOnlyPaths(tx);
  const isTracked = ({ path, after }: Change): boolean => after !== null || !isUserOnly(path);
  tx.plan.files = tx.plan.files.concat(files.filter(isTracked));
  tx.plan.resetIndex = true;
}
