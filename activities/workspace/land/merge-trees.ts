import { applyWhatFits } from '../git/apply-change.ts';
import { git, tryGit } from '../git/command.ts';
import { mergeTrees } from '../git/merge-trees.ts';
import { diffTrees, editTree } from '../git/trees.ts';

export interface Merged {
  tree: string;
  /** These files stay as they were. */
  conflicts: string[];
}

/** For commits that only serve git, and that nobody reads. */
const IDENTITY = ['-c', 'user.name=Ouroboros', '-c', 'user.email=ouroboros@localhost'];

/** `onto` with the change from `from` to `to`. Renames are followed only on a conflict, since that is slower. */
export async function mergeChange(dir: string, onto: string, from: string, to: string): Promise<Merged> {
  const plain = await applyWhatFits(dir, onto, from, to);
  if (plain.conflicts.length === 0) return plain;
  const full = await mergeTrees(dir, { base: `${from}^{tree}`, ours: `${onto}^{tree}`, theirs: `${to}^{tree}` });
  return full.conflicts.length === 0 ? full : plain;
}

export function scratchCommit(dir: string, tree: string, parents: string[], message = 'Scratch\n'): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), `${tree}^{tree}`];
  return git(dir, [...IDENTITY, ...args], { input: Buffer.from(message) });
}

/** `tree`, with these files as `source` has them or lacks them. */
export async function takeFiles(
  dir: string,
  tree: string,
  source: string,
  isTaken: (path: string) => boolean,
): Promise<string> {
  const changes = await diffTrees(dir, tree, source);
  return editTree(
    dir,
    tree,
    changes.filter(({ path }) => isTaken(path)),
  );
}

/** The empty tree, for two commits with no history in common. */
export async function mergeBase(dir: string, one: string, other: string): Promise<string> {
  return (await tryGit(dir, ['merge-base', one, other])) ?? git(dir, ['mktree'], { input: '' });
}
