import { constants, existsSync, statSync } from 'node:fs';
import { copyFile, mkdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { ServerBinary } from './binary.ts';

/** In the user's cache, which all homes share. */
export function cachePath(...parts: string[]): string {
  const usual = join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  return join(process.env.XDG_CACHE_HOME || usual, 'ouroboros', ...parts);
}

/** Where the copy of a server is kept: one for each minor version, which is one for each schema of the database. */
export function keptBinary({ serverVersion }: ServerBinary): string {
  return cachePath(`server-${serverVersion.split('.', 2).join('.')}`, 'temporal');
}

/** Copies a program that is not ours, since an upgrade of it would leave none that can open the database. */
export async function keepBinary(binary: ServerBinary): Promise<void> {
  const kept = keptBinary(binary);
  if (binary.path.startsWith(cachePath()) || existsSync(kept)) return;
  const partial = `${kept}.${process.pid}.tmp`;
  await mkdir(dirname(kept), { recursive: true });
  try {
    // Not a hard link, which a program that is overwritten in place would take along.
    await copyFile(binary.path, partial, constants.COPYFILE_FICLONE);
    if (stampOf(binary.path) === binary.stamp) await rename(partial, kept);
  } finally {
    await rm(partial, { force: true });
  }
}

/** The program to restart a server from: its copy, once the original has changed or gone. */
export function unchangedPath(binary: ServerBinary): string {
  return stampOf(binary.path) !== binary.stamp && existsSync(keptBinary(binary)) ? keptBinary(binary) : binary.path;
}

export function stampOf(path: string): string | null {
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat ? `${stat.size}:${stat.mtimeMs}` : null;
}
