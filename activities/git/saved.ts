import { commandLine } from '../../core/shell.ts';
import { type Draft, makeCommit } from './draft.ts';
import { runRef } from './refs.ts';

/** Keeps a commit under the run's refs, and returns the ref as a word for a command. */
export function saveCommit(draft: Draft, label: string, commit: string): string {
  const ref = runRef(draft.checkout.run, `saved/${draft.plan.iteration}-${label}-${commit.slice(0, 8)}`);
  draft.plan.refs[ref] = commit;
  return commandLine(ref);
}

/** Keeps commits that leave the branch, and returns the command that puts them on a branch again. */
export function saveHistory(draft: Draft, commit: string): string {
  return `git branch recovered-${commit.slice(0, 8)} ${saveCommit(draft, 'commits', commit)}`;
}

/** Keeps the difference between two trees as one commit, and returns the command that makes that change again. */
export async function saveChange(
  draft: Draft,
  label: string,
  trees: { without: string; with: string },
): Promise<string> {
  const step = 'saved';
  const parent = await makeCommit(draft, trees.without, [draft.ledger.head], {
    step,
    subject: 'The tree that was kept',
  });
  const commit = await makeCommit(draft, trees.with, [parent], { step, subject: `What was set aside (${label})` });
  return `git cherry-pick --no-commit ${saveCommit(draft, label, commit)}`;
}

/** Keeps the tree at a turn's edge, so that git's garbage collection spares the actor's uncommitted work. */
export async function saveSnapshot(draft: Draft, tree: string): Promise<void> {
  if (tree === draft.ledger.tree) return;
  const commit = await makeCommit(draft, tree, [draft.ledger.head], { step: 'snapshot', subject: 'Uncommitted work' });
  draft.plan.refs[runRef(draft.checkout.run, 'snapshot')] = commit;
}
