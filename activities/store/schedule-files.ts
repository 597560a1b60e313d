// Notices edits to the files that a schedule has copies of.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { digest } from './digest.ts';
import type { Schedule } from './schedule.ts';

/** No file that steers a run may be as large. */
const MAX_BYTES = 16 * 2 ** 20;

export function digestsOf(root: string, files: string[]): Schedule['digests'] {
  return Object.fromEntries(files.map((file) => [file, digestOf(resolve(root, file))]));
}

/** A file that is gone does not count: the checkout may only be on another branch. */
export function editedFiles({ origin, digests }: Schedule): string[] {
  const current = digestsOf(origin, Object.keys(digests));
  return Object.keys(digests).filter((file) => current[file] !== null && current[file] !== digests[file]);
}

function digestOf(path: string): string | null {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_BYTES ? digest(readFileSync(path, 'latin1'), 16) : null;
  } catch {
    return null;
  }
}
