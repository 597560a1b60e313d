import { existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { readText } from '../../store/files.ts';
import { fields, git, tryGit } from './command.ts';
import { statOf } from './file-names.ts';
import { commonDirOf, gitDirOf } from './git-folder.ts';
import { OWN_FOLDER } from './paths.ts';
import { readStatus, type Status } from './status.ts';

export interface DirtySubmodule {
  /** From the root of the outermost checkout. */
  path: string;
  /** Untracked files count, which the user can turn off with `submodule.<name>.ignore`. */
  hasNewFiles: boolean;
}

const MODIFIED_SUBMODULE = /^1 .. S.(?:M.|.U) (?:\S+ ){5}(.*)$/s;

/** The submodules with uncommitted changes, each after those inside it. */
export async function dirtySubmodules(root: string, prefix = ''): Promise<DirtySubmodule[]> {
  const dir = join(root, prefix);
  if (!statOf(dir, '.gitmodules')) return [];
  const args = ['status', '--porcelain=v2', '-z', '--no-renames', '-unormal'];
  const found: DirtySubmodule[] = [];
  for (const line of fields(await git(dir, args, { env: { GIT_OPTIONAL_LOCKS: '0' } }))) {
    const name = line.match(MODIFIED_SUBMODULE)?.[1];
    if (name === undefined) continue;
    const path = join(prefix, name);
    found.push(...(await dirtySubmodules(root, path)), { path, hasNewFiles: line[8] === 'U' });
  }
  return found;
}

export function readSubmoduleStatus(root: string, { path }: DirtySubmodule): Promise<Status> {
  return readStatus(join(root, path), OWN_FOLDER, { readOnly: true });
}

/** The uncommitted files inside submodules, from the root of the checkout. */
export async function listDirtyInSubmodules(root: string): Promise<string[]> {
  const lists = (await dirtySubmodules(root)).map(async (submodule) =>
    (await readSubmoduleStatus(root, submodule)).entries.map(({ path }) => `${submodule.path}/${path}`),
  );
  return (await Promise.all(lists)).flat();
}

/** Where a submodule's repository keeps a commit that the loop made or may leave behind. */
export function submoduleRef(commit: string): string {
  return `refs/ouroboros/saved/${commit.slice(0, 8)}`;
}

/**
 * A linked worktree has its own repository for each submodule, which is deleted with it. This copies the commits that
 * are on no remote to the main checkout's. Returns the git folders with such commits for which that has none.
 */
export async function copySubmoduleCommits(dir: string, { dryRun = false } = {}): Promise<string[]> {
  const own = join(gitDirOf(dir), 'modules');
  const stranded: string[] = [];
  for (const source of new Set([...gitFoldersIn(own), ...(await checkedOutSubmodules(dir))])) {
    const tips = await unpushedTips(source);
    if (tips.length === 0) continue;
    const target = source.startsWith(`${own}/`) ? join(commonDirOf(dir), 'modules', relative(own, source)) : source;
    const canCopy = target !== source && existsSync(join(target, 'HEAD'));
    if (!canCopy || !(dryRun || (await copyCommits(source, target, tips)))) stranded.push(source);
  }
  return stranded;
}

/** The newest commits of a submodule's repository that no remote is known to have. */
async function unpushedTips(gitDir: string): Promise<string[]> {
  const options = { env: environmentFor(gitDir) };
  const shallow = fields(readText(join(gitDir, 'shallow')), '\n');
  const args = ['rev-list', '--parents', '--exclude=refs/tags/*', '--all', '--not', '--remotes', ...shallow];
  const commits = fields(await git(gitDir, args, options), '\n').map((line) => line.split(' '));
  const parents = new Set(commits.flatMap((ids) => ids.slice(1)));
  return commits.flatMap(([id = '']) => (parents.has(id) ? [] : id));
}

async function copyCommits(source: string, target: string, tips: string[]): Promise<boolean> {
  const options = { env: environmentFor(target) };
  const flags = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--no-auto-gc'];
  await tryGit(target, ['fetch', ...flags, source, ...tips.map((id) => `${id}:${submoduleRef(id)}`)], options);
  // A fetch that would make the target shallow sets no ref, and still succeeds.
  return (await tryGit(target, ['show-ref', '--verify', ...tips.map(submoduleRef)], options)) !== null;
}

/** The working tree that the repository's config names may be gone. */
function environmentFor(gitDir: string): Record<string, string> {
  return { GIT_DIR: gitDir, GIT_WORK_TREE: gitDir };
}

/** These outlast a submodule that was removed from the tree. A submodule's name may hold slashes. */
function gitFoldersIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  if (existsSync(join(folder, 'HEAD'))) return [folder, ...gitFoldersIn(join(folder, 'modules'))];
  const inner = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return inner.flatMap(({ name }) => gitFoldersIn(join(folder, name)));
}

/** A submodule that was cloned before it was added keeps its git folder in the tree. */
async function checkedOutSubmodules(dir: string): Promise<string[]> {
  const folders: string[] = [];
  for (const line of fields(await git(dir, ['ls-files', '-z', '--stage']))) {
    const path = line.slice(line.indexOf('\t') + 1);
    if (!line.startsWith('160000') || !statOf(dir, `${path}/.git`)) continue;
    folders.push(gitDirOf(join(dir, path)), ...(await checkedOutSubmodules(join(dir, path))));
  }
  return folders;
}
