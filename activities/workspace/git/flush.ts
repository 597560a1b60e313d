import { constants } from 'node:fs';
import { open } from 'node:fs/promises';
import { hasCode } from '../../../core/errors.ts';
import { encode } from './file-names.ts';
import { foldersOf } from './paths.ts';

const OPEN_AT_ONCE = 64;

/** Flushes these files and the folders above them, so that a power cut neither empties nor undoes them. */
export async function flush(dir: string, paths: string[]): Promise<void> {
  const all = [...new Set(paths.flatMap((path) => [path, ...foldersOf(path), '.']))];
  for (let at = 0; at < all.length; at += OPEN_AT_ONCE) {
    await Promise.all(all.slice(at, at + OPEN_AT_ONCE).map((path) => flushOne(`${dir}/${path}`)));
  }
}

async function flushOne(path: string): Promise<void> {
  try {
    const file = await open(encode(path), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    await file.sync().finally(() => file.close());
  } catch (error) {
    // A link or a deletion is stored in its folder, and some shared folders cannot flush at all.
    if (hasCode(error, 'EIO', 'ENOSPC', 'EDQUOT')) throw error;
  }
}
