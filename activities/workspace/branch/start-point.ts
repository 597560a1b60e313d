import { applyChange } from '../git/apply-change.ts';
import { git, tryGit } from '../git/command.ts';
import { OWN_FOLDER } from '../git/paths.ts';
import { readRefs } from '../git/refs.ts';
import { treeOf } from '../git/trees.ts';
import { isLoopBranch } from '../land/base.ts';

/** Where a launch begins. */
export interface Start {
  branch: string;
  /** Where the branch stands, if it exists. */
  tip: string | null;
  commit: string;
  continued: boolean;
  /** Where the branch left the one the user is on, when that is another. */
  fork: string | null;
  /** The tip of the user's own branch, when a run is continued from there. */
  usersTip?: string;
}

/** A branch is continued, unless the user has merged it into the one they are on. */
export async function findStartPoint(root: string, branch: string): Promise<Start> {
  const [{ current, branches }, head] = await Promise.all([readRefs(root), git(root, ['rev-parse', 'HEAD'])]);
  const tip = branches[branch] ?? null;
  if (tip && current === branch) return { branch, tip, commit: tip, continued: true, fork: null };
  const fork = tip && (await tryGit(root, ['merge-base', head, tip]));
  if (!tip || fork === tip || (fork && (await wasSquashed(root, head, fork, tip)))) {
    return { branch, tip, commit: head, continued: false, fork: head };
  }
  const usersTip = current && !isLoopBranch(current) ? head : undefined;
  return { branch, tip, commit: tip, continued: true, fork, usersTip };
}

/** A squash merge includes the memory, so it is the last commit to touch `.ouroboros/`. */
export async function wasSquashed(root: string, head: string, fork: string, tip: string): Promise<boolean> {
  if (head === fork) return false;
  const squash = await git(root, ['rev-list', '-1', head, `^${fork}`, '--', OWN_FOLDER]);
  const tree = await treeOf(root, squash || head);
  return (await applyChange(root, tree, fork, tip)) === tree;
}
