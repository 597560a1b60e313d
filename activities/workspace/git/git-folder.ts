import { existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readText } from '../../store/files.ts';
import { statOf } from './file-names.ts';

/** Git holds a lock for an instant. One this old was left by a process that died. */
const STALE_LOCK_MS = 10_000;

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

/** The git command that is half done here, if any. */
export function operationIn(dir: string): string | null {
  const gitDir = gitDirOf(dir);
  return Object.entries(OPERATIONS).find(([marker]) => existsSync(join(gitDir, marker)))?.[1] ?? null;
}

export function operationChangedAfter(dir: string, time: number): boolean {
  return Object.keys(OPERATIONS).some((marker) => Math.floor(statOf(gitDirOf(dir), marker)?.ctimeMs ?? 0) > time);
}

/** The branch that a rebase or bisect will return to. */
export function operationBranch(dir: string): string | null {
  const [name] = readState(dir, ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START']);
  return name?.replace(/^refs\/heads\//, '') ?? null;
}

/** The stashes that a half-done operation would have applied at its end. */
export function autostashesIn(dir: string): string[] {
  return readState(dir, ['rebase-merge/autostash', 'rebase-apply/autostash', 'MERGE_AUTOSTASH']);
}

/** Forgets a half-done operation. Unlike `--abort`, this touches no file and moves no branch. */
export function forgetOperation(dir: string): void {
  for (const name of [...OPERATION_LEFTOVERS, ...Object.keys(OPERATIONS)]) {
    rmSync(join(gitDirOf(dir), name), { recursive: true, force: true });
  }
}

/**
 * Removes the locks on the index, HEAD and these refs that date from before `deadSince`, and waits for newer ones to
 * go or grow stale. Returns whether it removed any.
 */
export async function clearLocks(dir: string, refs: string[], deadSince = 0): Promise<boolean> {
  const locks = [
    ...['index', 'HEAD'].map((name) => [gitDirOf(dir), `${name}.lock`] as const),
    ...refs.map((name) => [commonDirOf(dir), `${name}.lock`] as const),
  ];
  const cleared = await Promise.all(locks.map(([folder, name]) => clearLock(folder, name, deadSince)));
  return cleared.includes(true);
}

export async function clearLock(folder: string, name: string, deadSince = 0): Promise<boolean> {
  for (let lock = statOf(folder, name); lock; lock = statOf(folder, name)) {
    if (Math.floor(lock.mtimeMs) <= deadSince || Math.abs(Date.now() - lock.mtimeMs) > STALE_LOCK_MS) {
      rmSync(join(folder, name), { force: true });
      return true;
    }
    await sleep(50);
  }
  return false;
}

function readState(dir: string, names: string[]): string[] {
  return names.flatMap((name) => readText(join(gitDirOf(dir), name))?.trim() || []);
}
