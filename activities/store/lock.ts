import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, readJson, writeOnce } from './files.ts';
import { identify, isRunning, type ProcessIdentity } from './process-identity.ts';

/**
 * Takes a folder's lock for as long as this process lives. Claims are numbered and the highest one counts, so a
 * stale lock is never removed, only outbid, and of several that find it stale just one can make the next number.
 */
export function claim(folder: string): boolean {
  const last = lastClaim(folder);
  if (livingClaimant(folder, last)) return false;
  const mine = last + 1;
  if (!writeOnce(join(folder, String(mine)), JSON.stringify(identify(process.pid)))) return false;
  // A slow process may have made a number again that was already outbid and cleared away.
  if (lastClaim(folder) !== mine) return false;
  for (const old of claims(folder)) if (old < mine) rmSync(join(folder, String(old)), { force: true });
  return true;
}

export function claimant(folder: string): ProcessIdentity | null {
  return livingClaimant(folder, lastClaim(folder));
}

/** Whether this process has the lock, which it loses only if the folder is deleted. */
export function holdsClaim(folder: string): boolean {
  return readClaim(folder, lastClaim(folder))?.pid === process.pid;
}

function readClaim(folder: string, number: number): ProcessIdentity | null {
  return readJson<ProcessIdentity>(join(folder, String(number)));
}

function livingClaimant(folder: string, number: number): ProcessIdentity | null {
  const identity = readClaim(folder, number);
  return identity && isRunning(identity) ? identity : null;
}

function lastClaim(folder: string): number {
  return Math.max(0, ...claims(folder));
}

function claims(folder: string): number[] {
  return listFolder(folder).map(Number).filter(Number.isInteger);
}
