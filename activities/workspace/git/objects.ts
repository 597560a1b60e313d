import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { inflate } from 'node:zlib';
import { hasCode } from '../../../core/errors.ts';
import { listFolder } from '../../store/files.ts';
import { fields, git, runGit } from './command.ts';
import { gitFolderTime } from './file-clock.ts';
import { statOf } from './file-names.ts';
import { flush } from './flush.ts';
import { commonDirOf } from './git-folder.ts';

interface LooseObject {
  /** Relative to the folder that all worktrees share. */
  path: string;
  size: number;
  mtimeMs: number;
}

const MAX_INFLATED_BYTES = 2 ** 26;
/** File times lag the clock by up to a tick. */
const SLACK_MS = 20;
const MISSING = /\b(bad (tree )?object|missing \w+ object|unable to (read|parse)|could not read)\b/i;

/**
 * Flushes the objects written since `time`, and these refs. By default an agent's or the user's git flushes neither,
 * and the ledger is about to depend on them.
 */
export async function flushGitWrites(dir: string, time: number, refs: string[]): Promise<void> {
  const folder = commonDirOf(dir);
  const since = gitFolderTime(folder, time) - SLACK_MS;
  const recent = looseObjects(folder, since).filter(({ mtimeMs }) => mtimeMs >= since);
  await flush(folder, [...recent.map(({ path }) => path), ...refs]);
}

/** For each repository, the file time from which this process has found its loose objects sound. */
const soundSince = new Map<string, number>();

/**
 * The loose objects that are empty, or were written after the file time `since` and cannot be unpacked. A power cut ends
 * this process too, so the worktrees of a backlog share one search, unless `since` is 0 and asks for all.
 */
export async function damagedObjects(folder: string, since: number): Promise<string[]> {
  if (since > 0 && since >= (soundSince.get(folder) ?? Infinity)) return [];
  const damaged: string[] = [];
  for (const { path, size, mtimeMs } of looseObjects(folder, 0)) {
    if (size === 0 || (mtimeMs >= since && !(await canInflate(join(folder, path))))) damaged.push(path);
  }
  if (damaged.length === 0) soundSince.set(folder, since);
  return damaged;
}

/** Whether every object that these lead to exists. The search ends at the commit `known`, or else at the tips. */
export async function isWhole(dir: string, tips: string[], known: string | null): Promise<boolean> {
  const input = [...tips, ...(known ? [`^${known}`] : [])].map((line) => `${line}\n`).join('');
  const args = ['rev-list', '--objects', '--quiet', '--missing=allow-promisor', ...(known ? [] : ['--no-walk'])];
  const { ok, stderr } = await runGit(dir, [...args, '--stdin'], { input });
  // Any other failure, such as a broken config, says nothing about the objects.
  if (!ok && !MISSING.test(stderr)) throw new Error(`git rev-list failed in ${dir}: ${stderr.trim()}`);
  return ok;
}

export async function missingObjects(dir: string, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const listed = await git(dir, ['cat-file', '--batch-check'], { input: `${ids.join('\n')}\n` });
  return new Set(fields(listed, '\n').flatMap((line) => line.match(/^(\S+) missing$/)?.[1] ?? []));
}

/** Those in the folders that changed after the file time `since`. */
function looseObjects(folder: string, since: number): LooseObject[] {
  const objects: LooseObject[] = [];
  for (const prefix of listFolder(join(folder, 'objects'))) {
    if (prefix.length !== 2 || (statOf(folder, `objects/${prefix}`)?.mtimeMs ?? 0) < since) continue;
    for (const name of listFolder(join(folder, 'objects', prefix))) {
      const path = `objects/${prefix}/${name}`;
      const stat = /^[\da-f]+$/.test(name) ? statOf(folder, path) : null;
      if (stat) objects.push({ path, size: stat.size, mtimeMs: stat.mtimeMs });
    }
  }
  return objects;
}

async function canInflate(file: string): Promise<boolean> {
  try {
    await promisify(inflate)(await readFile(file), { maxOutputLength: MAX_INFLATED_BYTES });
    return true;
  } catch (error) {
    return !hasCode(error, 'Z_DATA_ERROR', 'Z_BUF_ERROR');
  }
}
