import { existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readText } from '../../store/files.ts';
import { fields, git } from './command.ts';
import { gitFolderTime } from './file-clock.ts';
import { statOf } from './file-names.ts';

/** Git holds a lock for an instant. One this old was left by a process that died. */
const STALE_LOCK_MS = 10_000;

const REFTABLE = 'reftable/tables.list';

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply/applying': 'am',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick',
  BISECT_LOG: 'bisect',
};
const OPERATION_LEFTOVERS = [
  ...['MERGE_MSG', 'MERGE_MODE', 'MERGE_AUTOSTASH', 'AUTO_MERGE', 'REBASE_HEAD', 'refs/bisect'],
  ...['START', 'TERMS', 'NAMES', 'EXPECTED_REV', 'ANCESTORS_OK', 'HEAD'].map((name) => `BISECT_${name}`),
];

/** The checkout's own git folder. Read from disk, so that git never falls back on a repository further up. */
export function gitDirOf(dir: string): string {
  const dotGit = join(dir, '.git');
  const link = statOf(dir, '.git')?.isFile() ? readText(dotGit)?.match(/^gitdir: (.*)$/m)?.[1] : undefined;
  const gitDir = link ? resolve(dir, link) : dotGit;
  if (existsSync(join(gitDir, 'HEAD'))) return gitDir;
  throw new Error(`The checkout ${dir} is missing, or is no longer a git repository.`);
}

/** The folder that all worktrees of the repository share. */
export function commonDirOf(dir: string): string {
  const gitDir = gitDirOf(dir);
  return resolve(gitDir, readText(join(gitDir, 'commondir'))?.trim() ?? '.');
}

/** In a linked worktree, shared branches and stashes may be changed by the user in another worktree. */
export function isLinked(dir: string): boolean {
  return commonDirOf(dir) !== gitDirOf(dir);
}

export function usesReftable(dir: string): boolean {
  return existsSync(join(commonDirOf(dir), REFTABLE));
}

/** The git command that is half done here, if any. */
export async function operationIn(dir: string): Promise<string | null> {
  const gitDir = gitDirOf(dir);
  const refs = await operationRefs(dir);
  const isSet = (marker: string): boolean => refs.includes(marker) || existsSync(join(gitDir, marker));
  return Object.entries(OPERATIONS).find(([marker]) => isSet(marker))?.[1] ?? null;
}

export function operationChangedAfter(dir: string, time: number): boolean {
  const gitDir = gitDirOf(dir);
  // With reftable, a cherry-pick or a revert leaves no file but its message.
  const markers = [...Object.keys(OPERATIONS), 'MERGE_MSG'].flatMap((marker) => statOf(gitDir, marker) ?? []);
  return markers.some(({ ctimeMs }) => Math.floor(ctimeMs) > gitFolderTime(gitDir, time));
}

/** The branch that a rebase or bisect will return to. */
export function operationBranch(dir: string): string | null {
  const [name] = readState(dir, ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START']);
  return name?.replace(/^refs\/heads\//, '') ?? null;
}

/** The stashes that a half-done operation would have applied at its end. */
export async function autostashesIn(dir: string): Promise<string[]> {
  const inFiles = readState(dir, ['rebase-merge/autostash', 'rebase-apply/autostash', 'MERGE_AUTOSTASH']);
  const isRef = (await operationRefs(dir)).includes('MERGE_AUTOSTASH');
  return isRef ? [...inFiles, await git(dir, ['rev-parse', 'MERGE_AUTOSTASH'])] : inFiles;
}

/** Forgets a half-done operation. Unlike `--abort`, this touches no file and moves no branch. */
export async function forgetOperation(dir: string): Promise<void> {
  const deletions = (await operationRefs(dir)).map((name) => `delete ${name}\n`).join('');
  if (deletions) await git(dir, ['update-ref', '--no-deref', '--stdin'], { input: deletions });
  for (const name of [...OPERATION_LEFTOVERS, ...Object.keys(OPERATIONS)]) {
    rmSync(join(gitDirOf(dir), name), { recursive: true, force: true });
  }
}

/**
 * Removes the locks on the index, HEAD and these refs that date from before `deadSince`, and waits for newer ones to
 * go or grow stale. Returns whether it removed any.
 */
export async function clearLocks(dir: string, refs: string[], deadSince = 0): Promise<boolean> {
  const own = ['index', 'HEAD', ...(isLinked(dir) ? [REFTABLE] : [])];
  const cleared = await Promise.all([
    ...own.map((name) => clearLock(gitDirOf(dir), `${name}.lock`, deadSince)),
    clearRefLocks(dir, refs, deadSince),
  ]);
  return cleared.includes(true);
}

/** As `clearLocks`, for these refs alone. */
export async function clearRefLocks(dir: string, refs: string[], deadSince = 0): Promise<boolean> {
  const folder = commonDirOf(dir);
  const cleared = await Promise.all([
    ...refs.map((name) => clearLock(folder, `${name}.lock`, deadSince)),
    // Every worktree takes these, so the end of a turn does not show that their holder is dead.
    ...[REFTABLE, 'packed-refs'].map((name) => clearLock(folder, `${name}.lock`)),
  ]);
  return cleared.includes(true);
}

async function clearLock(folder: string, name: string, deadSince = 0): Promise<boolean> {
  for (let lock = statOf(folder, name); lock; lock = statOf(folder, name)) {
    const lockedAt = Math.floor(lock.mtimeMs) - gitFolderTime(folder, 0);
    if ((deadSince > 0 && lockedAt <= deadSince) || Math.abs(Date.now() - lockedAt) > STALE_LOCK_MS) {
      rmSync(join(folder, name), { force: true });
      return true;
    }
    await sleep(50);
  }
  return false;
}

/** The refs of half-done operations, in a repository that keeps its refs in reftables. In others they are files. */
async function operationRefs(dir: string): Promise<string[]> {
  if (!usesReftable(dir)) return [];
  const names = [...Object.keys(OPERATIONS), ...OPERATION_LEFTOVERS].filter((name) => /^[A-Z_]+$|^refs/.test(name));
  return fields(await git(dir, ['for-each-ref', '--include-root-refs', '--format=%(refname)', ...names]), '\n');
}

function readState(dir: string, names: string[]): string[] {
  return names.flatMap((name) => readText(join(gitDirOf(dir), name))?.trim() || []);
}
