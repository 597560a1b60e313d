import { existsSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import coerce from 'semver/functions/coerce.js';
import lt from 'semver/functions/lt.js';
import { hasCode, UsageError } from '../../../core/errors.ts';
import { commandLine } from '../../../core/shell.ts';
import { oneLine } from '../../../core/text.ts';
import { runGit, tryGit } from '../git/command.ts';
import { listPaths } from '../git/paths.ts';
import { porcelain } from '../git/porcelain.ts';
import { branchRef, isTaskBranch, listWorktrees, readRefs } from '../git/refs.ts';
import { readStatus } from '../git/status.ts';
import { dirtyPaths } from '../user-edits/left-out.ts';

const OLDEST_GIT = '2.30';

interface Repository {
  root: string;
  head: string;
  branch: string;
  /** For display: the origin's address without credentials, else the folder's name. */
  name: string;
}

/** The real path of the checkout that holds `cwd`. */
export async function findRoot(cwd: string): Promise<string | null> {
  try {
    const root = await tryGit(cwd, ['rev-parse', '--show-toplevel']);
    return root ? realpathSync(root) : null;
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return null;
    throw error;
  }
}

/** Checks that a run can start here, changing nothing. A file that the command names, like a charter, may be uncommitted. */
export async function inspectRepository(
  cwd: string,
  options: { allowDirty: boolean; charterPath: string; namedFiles?: string[] },
): Promise<Repository> {
  await checkVersion(cwd);
  const root = (await findRoot(cwd)) ?? (await refuseFolder(cwd));
  const [status, name] = await Promise.all([
    readStatus(root, options.charterPath, { readOnly: true }),
    repositoryName(root),
  ]);
  const { head, branch, operation } = status;
  if (operation) {
    const abort = operation === 'bisect' ? 'git bisect reset' : `git ${operation} --abort`;
    throw new UsageError(`A git ${operation} is in progress in ${root}. Finish it, or call it off with \`${abort}\`.`);
  }
  if (status.hasConflicts)
    throw new UsageError(`${root} has unresolved conflicts. Resolve those that \`git status\` lists.`);
  if (!head)
    throw new UsageError(`${root} has no commit yet. Make one: \`git add -A && git commit --allow-empty -m Start\`.`);
  if (!branch)
    throw new UsageError(
      'HEAD is detached. Go to a branch with `git switch NAME`, or make one with `git switch -c NAME`.',
    );
  const dirty = options.allowDirty ? [] : await dirtyPaths(root, status.entries, options.charterPath);
  if (dirty.some((path) => !options.namedFiles?.includes(path))) {
    throw new UsageError(
      `The checkout has uncommitted changes: ${listPaths(dirty)}. Commit or stash them, or pass --allow-dirty to have them committed on the run's branch.`,
    );
  }
  return { root, head, branch, name };
}

export async function repositoryName(root: string): Promise<string> {
  const origin = await tryGit(root, ['config', '--get', 'remote.origin.url']);
  return origin ? withoutCredentials(origin) : basename(root);
}

/** Checks that a run may have this branch. `worktree` is the run's own, where the branch may be checked out. */
export async function checkBranch(root: string, branch: string, worktree: string = root): Promise<void> {
  const remedy = 'Choose another --run-name or git.branch.';
  const isValid =
    !/^(-|HEAD$|@$)|\0/.test(branch) && (await tryGit(root, ['check-ref-format', branchRef(branch)])) !== null;
  if (!isValid) throw new UsageError(`"${oneLine(branch, 100)}" is not a valid name for a git branch. ${remedy}`);
  const [{ branches }, worktrees] = await Promise.all([readRefs(root), listWorktrees(root)]);
  const clash = Object.keys(branches).find((name) => name.startsWith(`${branch}/`) || branch.startsWith(`${name}/`));
  if (clash)
    throw new UsageError(
      `Git cannot have both the branch ${branch} and your branch ${clash}. Rename yours with \`git branch -m\`, or set git.branch to another name.`,
    );
  if (branches[branch] && !isRunsByName(branch) && !(await tryGit(root, ['config', '--get', markerOf(branch)]))) {
    throw new UsageError(`The branch ${branch} exists and is not a run's, and a run never commits to yours. ${remedy}`);
  }
  const allowed = [root, worktree].filter(existsSync).map((path) => realpathSync(path));
  const holder = worktrees.find(
    (other) => other.branch === branch && existsSync(other.path) && !allowed.includes(other.path),
  );
  if (holder) {
    throw new UsageError(
      `The branch ${branch} is checked out in ${holder.path}. Go on there with --worktree if that is the run's, or free the branch with \`git -C ${commandLine(holder.path)} switch --detach\`.`,
    );
  }
}

/** Marks a branch with a name of the user's choosing as a run's. Git drops the mark with the branch. */
export async function markBranch(root: string, branch: string, run: string): Promise<void> {
  if (!isRunsByName(branch)) await porcelain(root).addConfig(markerOf(branch), run);
}

function isRunsByName(branch: string): boolean {
  return branch.startsWith('ouroboros/') || isTaskBranch(branch);
}

function markerOf(branch: string): string {
  return `branch.${branch}.ouroborosRun`;
}

async function checkVersion(cwd: string): Promise<void> {
  const version = await tryGit(existsSync(cwd) ? cwd : '/', ['version']).catch(() => null);
  if (!version) throw new UsageError(`git was not found on PATH. Install git ${OLDEST_GIT} or later.`);
  if (lt(coerce(version) ?? '0.0.0', `${OLDEST_GIT}.0`)) {
    throw new UsageError(`Ouroboros needs git ${OLDEST_GIT} or later, and found ${version}. Upgrade git.`);
  }
}

async function refuseFolder(cwd: string): Promise<never> {
  const { stderr } = await runGit(cwd, ['rev-parse', '--show-toplevel']);
  if (!stderr.includes('not a git repository'))
    throw new UsageError(`git cannot work in ${cwd}: ${oneLine(stderr, 600)}`);
  throw new UsageError(
    `${cwd} is not a git repository. Go to your project's folder, or make one with \`git init\` and a first commit.`,
  );
}

function withoutCredentials(url: string): string {
  return url.replace(/^(\w[\w+.-]*:\/\/)?[^/]*@/, '$1').replace(/[?#].*/, '');
}
