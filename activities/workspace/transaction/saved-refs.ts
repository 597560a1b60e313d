import { join, posix } from 'node:path';
import { commandLine } from '../../../core/shell.ts';
import { writeWhole } from '../../store/files.ts';
import { gitBytes } from '../git/command.ts';
import { runRef } from '../git/refs.ts';
import { makeCommit, type Transaction } from './transaction.ts';

/** Keeps a commit under the run's refs, and returns the ref as a word for a command. */
export function saveCommit(tx: Transaction, label: string, commit: string): string {
  const ref = runRef(tx.checkout.run, `saved/${tx.plan.iteration}-${label}-${commit.slice(0, 8)}`);
  tx.plan.refs[ref] = commit;
  return commandLine(ref);
}

/** Keeps commits that leave the branch, and returns the command that puts them on a branch again. */
export function saveHistory(tx: Transaction, commit: string): string {
  return `git branch recovered-${commit.slice(0, 8)} ${saveCommit(tx, 'commits', commit)}`;
}

/** Keeps the difference between two trees as one commit, and returns the command that makes that change again. */
export async function saveChange(
  tx: Transaction,
  label: string,
  trees: { without: string; with: string },
): Promise<string> {
  const step = 'saved';
  const parent = await makeCommit(tx, trees.without, [tx.ledger.head], {
    step,
    subject: 'The tree that was kept',
  });
  const commit = await makeCommit(tx, trees.with, [parent], { step, subject: `What was set aside (${label})` });
  return `git cherry-pick --no-commit ${saveCommit(tx, label, commit)}`;
}

/** Keeps the tree at the end of a turn under a ref, so that `git gc` does not delete the actor's uncommitted work. */
export async function saveSnapshot(tx: Transaction, tree: string): Promise<void> {
  if (tree === tx.ledger.tree) return;
  const commit = await makeCommit(tx, tree, [tx.ledger.head], { step: 'snapshot', subject: 'Uncommitted work' });
  tx.plan.refs[runRef(tx.checkout.run, 'snapshot')] = commit;
}

/** The refs under which this transaction saves something, each with its commit. */
export function savedRefs({ checkout, plan }: Transaction): [ref: string, commit: string][] {
  return Object.entries(plan.refs).filter(([ref]) => ref.startsWith(runRef(checkout.run, 'saved/')));
}

/**
 * Saves a commit in a pack file outside the repository instead of under its ref, since `git push --mirror` pushes
 * every ref. The commands that restore it unpack it first.
 */
export async function saveOutsideRepository(tx: Transaction, ref: string, commit: string): Promise<void> {
  const { dir, ledger, plan, checkout } = tx;
  const file = join(checkout.stateDir, 'saved', `${posix.basename(ref)}.pack`);
  const input = `${commit}\n^${tx.before.head}\n`;
  const { stdout } = await gitBytes(dir, ['pack-objects', '--quiet', '--revs', '--stdout'], { input });
  writeWhole(file, stdout, { mode: 0o600, durable: true });
  delete plan.refs[ref];
  const unpack = `git unpack-objects -q < ${commandLine(file)}`;
  ledger.untold = ledger.untold.map((note) =>
    note.restore?.endsWith(commandLine(ref))
      ? { ...note, restore: `${unpack} && ${note.restore.replace(commandLine(ref), commit)}` }
      : note,
  );
}
