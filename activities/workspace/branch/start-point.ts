import { tipsToFollow } from '../base/distance.ts';
import { applyChange } from '../git/apply-change.ts';
import { git, tryGit } from '../git/command.ts';
import { OWN_FOLDER } from '../git/paths.ts';
import { readRefs } from '../git/refs.ts';
import { treeOf } from '../git/trees.ts';
import { isLoopBranch, requireBase } from '../land/base.ts';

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

/** A branch that stands in for the checkout's HEAD. See `tipsToFollow` for `pushedOnly`. */
export interface StartBase {
  name: string;
  pushedOnly: boolean;
}

/** A branch is continued, unless the user has merged it into the one they are on, or into `base` if that is given. */
export async function findStartPoint(root: string, branch: string, base?: StartBase): Promise<Start> {
  const [refs, head] = await Promise.all([readRefs(root), base ? tipOf(root, base) : git(root, ['rev-parse', 'HEAD'])]);
  const { branches } = refs;
  const current = base?.name ?? refs.current;
  const tip = branches[branch] ?? null;
  if (tip && current === branch) return { branch, tip, commit: tip, continued: true, fork: null };
  const fork = tip && (await tryGit(root, ['merge-base', head, tip]));
  if (!tip || fork === tip || (fork && (await wasSquashed(root, head, fork, tip)))) {
    return { branch, tip, commit: head, continued: false, fork: head };
  }
  const usersTip = current && !isLoopBranch(current) ? head : undefined;
  return { branch, tip, commit: tip, continued: true, fork, usersTip };
}

async function tipOf(root: string, { name, pushedOnly }: StartBase): Promise<string> {
  const base = await requireBase(root, name);
  const [tip = base.commit] = await tipsToFollow(root, base, pushedOnly);
  return tip;
}

/** A squash merge includes the memory, so it is the last commit to touch `.ouroboros/`. */
export async function wasSquashed(root: string, head: string, fork: string, tip: string): Promise<boolean> {
  if (head === fork) return false;
  const squash = await git(root, ['rev-list', '-1', head, `^${fork}`, '--', OWN_FOLDER]);
  const tree = await treeOf(root, squash || head);
  return (await applyChange(root, tree, fork, tip)) === tree;
}
