import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UsageError } from '../../../core/errors.ts';
import { commandLine } from '../../../core/shell.ts';
import { listFolder, readText } from '../../store/files.ts';
import type { Checkout } from '../git/checkout.ts';
import { git, tryGit } from '../git/command.ts';
import { statOf } from '../git/file-names.ts';
import { isEnvFile, isOwn, listPaths, OWN_FOLDER } from '../git/paths.ts';
import { makeDeletable } from '../git/permissions.ts';
import { porcelain } from '../git/porcelain.ts';
import { branchRef, listWorktrees, readRefs, resolveCommit } from '../git/refs.ts';
import { readStatus, snapshot } from '../git/status.ts';
import { copySubmoduleCommits } from '../git/submodules.ts';
import { diffTrees, pathsOf } from '../git/trees.ts';
import { beginTransaction, commitTransaction, expectedTree } from '../transaction/transaction.ts';
import { filterCommittable } from '../user-edits/left-out.ts';
import { acceptUserCommits, continueOnNewBranch } from '../user-edits/user-edits.ts';
import { copyPrivateFiles } from './copy-private-files.ts';
import { ensureWorktree, removeIfHalfLinked } from './ensure-worktree.ts';
import { checkBranch, markBranch } from './inspect-repository.ts';
import { launchOn, type Opened, resumeLaunch } from './open-branch.ts';
import { findStartPoint, type StartBase } from './start-point.ts';

/**
 * As `openBranch`, in a worktree at `target`. The user's checkout, which `checkout` names, is only read. With a `base`,
 * neither its HEAD nor its uncommitted charter and config count.
 */
export async function addWorktree(
  checkout: Checkout,
  target: string,
  { copy, base }: { copy: string[]; base?: StartBase },
): Promise<Opened> {
  const { dir, charterPath } = checkout;
  removeIfHalfLinked(dir, target);
  const { opened, earlier, branch } = await resumeLaunch(checkout);
  if (opened) return opened;
  await checkBranch(dir, branch, target);
  const status = await readStatus(dir, charterPath, { readOnly: true });
  if (status.branch === branch) {
    throw new UsageError(
      `This checkout is on ${branch}, so a worktree cannot have it. Switch to another branch, or run without --worktree.`,
    );
  }
  const start = await findStartPoint(dir, branch, base);
  const { committable } = await filterCommittable(
    dir,
    status.entries.filter(({ path }) => base === undefined && isOwn(path, charterPath)),
    { charterPath },
  );
  const carried = await diffTrees(dir, 'HEAD', await snapshot(dir, status, 'HEAD', committable));
  await ensureWorktree(dir, target, start.commit);
  const copied = await copyPrivateFiles(checkout, target, copy);
  return launchOn({ ...checkout, dir: target }, start, earlier, { carried, copied });
}

/** As `addWorktree`, for a backlog's task: a new branch starts from the backlog's, `from`, and takes nothing uncommitted. */
export async function addTaskWorktree(
  checkout: Checkout,
  target: string,
  { copy, from }: { copy: string[]; from: string },
): Promise<Opened> {
  const { dir } = checkout;
  removeIfHalfLinked(dir, target);
  const { opened, earlier, branch } = await resumeLaunch(checkout);
  if (opened) return opened;
  const [tip, head] = await Promise.all([
    resolveCommit(dir, branchRef(branch)),
    resolveCommit(dir, branchRef(from)),
    checkBranch(dir, branch, target),
  ]);
  if (!head) throw new Error(`The backlog's branch ${from} does not exist in ${dir}.`);
  const fork = tip ? await tryGit(dir, ['merge-base', head, tip]) : head;
  const start = { branch, tip, commit: tip ?? head, continued: tip !== null, fork };
  await ensureWorktree(dir, target, start.commit);
  const copied = await copyPrivateFiles(checkout, target, copy);
  return launchOn({ ...checkout, dir: target }, start, earlier, { carried: [], copied });
}

/**
 * Continues in a worktree at `target`, with the actor's uncommitted work, because the user has taken over the checkout.
 * The branch is a new one if their checkout still holds the run's; later calls follow it by themselves.
 */
export async function moveToWorktree(
  checkout: Checkout,
  target: string,
  { copy }: { copy: string[] },
): Promise<{ branch: string }> {
  removeIfHalfLinked(checkout.dir, target);
  const tx = await beginTransaction(checkout);
  const { dir, ledger, plan } = tx;
  if (tx.before.dir === target && existsSync(target)) return { branch: ledger.branch };
  if (await acceptUserCommits(tx)) {
    // The user is back on the branch, or has conflicts open on it. Two checkouts cannot share one.
    continueOnNewBranch(tx, (await readRefs(dir)).branches);
  }
  await markBranch(dir, ledger.branch, checkout.run);
  await ensureWorktree(dir, target, ledger.head);
  await refuseUncommitted(target, dir);
  const ignored = await copyPrivateFiles(checkout, target, copy);
  plan.files = await diffTrees(target, 'HEAD', await expectedTree(tx));
  plan.attach = { from: (await readRefs(target)).current };
  plan.resetIndex = true;
  Object.assign(ledger, { dir: target, turn: null, leftOut: {}, ignored });
  await commitTransaction(tx);
  return { branch: ledger.branch };
}

/** Removes a worktree, with its ignored files. Its branch stays, and work that is nowhere else stops this. */
export async function removeWorktree(root: string, target: string, { dryRun = false } = {}): Promise<void> {
  const path = existsSync(dirname(target)) ? join(realpathSync(dirname(target)), basename(target)) : resolve(target);
  if (!(await listWorktrees(root)).slice(1).some((worktree) => worktree.path === path)) {
    if (existsSync(target)) throw new UsageError(`${target} is not a worktree of ${root}, so it was not removed.`);
    return;
  }
  if (statOf(target, '.git')) {
    await refuseUncommitted(target, root);
    const [stranded] = await copySubmoduleCommits(target, { dryRun });
    if (stranded) {
      throw new UsageError(
        `a submodule has commits that are nowhere else, in ${stranded}. Push them, or run \`git submodule update --init\` in ${root} so that they can be copied there.`,
      );
    }
  } else if (listFolder(target).length > 0)
    throw new UsageError(`${target} has lost its .git file. Look it over, and delete it yourself.`);
  if (dryRun) return;
  await makeDeletable(path);
  await porcelain(root).raw(['worktree', 'remove', '--force', path]);
}

async function refuseUncommitted(target: string, root: string): Promise<void> {
  const { entries, branch } = await readStatus(target, OWN_FOLDER, { readOnly: true, insideSubmodules: true });
  const isCopy = (path: string): boolean =>
    isEnvFile(path) && readText(join(target, path)) === readText(join(root, path));
  const paths = pathsOf(entries).filter((path) => !isCopy(path));
  if (paths.length > 0) {
    throw new UsageError(
      `${target} has uncommitted changes: ${listPaths(paths)}. Commit them, or discard them with \`git worktree remove --force ${commandLine(target)}\`.`,
    );
  }
  if (!branch && !(await git(target, ['for-each-ref', '--count=1', '--contains=HEAD']))) {
    throw new UsageError(
      `${target} has commits that are on no branch. Keep them with \`git -C ${commandLine(target)} branch NAME\`.`,
    );
  }
}
