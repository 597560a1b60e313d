import { resolve } from 'node:path';
import { UsageError } from '../../core/errors.ts';
import type { Report } from '../host/plan.ts';
import { cachedBinary, installBinary } from './install.ts';
import { keptBinary, stampOf } from './kept-binary.ts';
import { findPrograms, runProgram } from './programs.ts';
import { PINNED } from './release.ts';
import { isOlder, sharesSchema } from './version.ts';

export interface ServerBinary {
  path: string;
  serverVersion: string;
  /** Size and time of change. While they hold, the program is not asked for its version again. */
  stamp: string;
}

/** Finds Temporal's CLI, or installs it. `last` is the one that ran on the database, which fixes the version. */
export async function findServerBinary(last: ServerBinary | null, report: Report): Promise<ServerBinary> {
  const found = await installedBinary(last);
  if (found) return found;
  await installBinary(report);
  const installed = await inspect(cachedBinary(), null);
  if (!installed) throw new Error(`${cachedBinary()} does not run here. Set OUROBOROS_TEMPORAL_BIN to one that does.`);
  return installed;
}

/** The CLI to use, if it is on this machine. `null` if an install will bring it, and an error if none can. */
export async function installedBinary(last: ServerBinary | null): Promise<ServerBinary | null> {
  const named = process.env.OUROBOROS_TEMPORAL_BIN;
  if (named) return namedBinary(resolve(named), last);
  const earlier = last ? [last.path, keptBinary(last)] : [];
  for (const path of new Set([...earlier, ...findPrograms('temporal'), cachedBinary()])) {
    const binary = await inspect(path, last);
    if (binary && isCompatible(binary.serverVersion, last)) return binary;
  }
  if (last && !isCompatible(PINNED.serverVersion, last)) throw wrongVersion(last, 'none was found');
  return null;
}

async function namedBinary(path: string, last: ServerBinary | null): Promise<ServerBinary> {
  const binary = await inspect(path, last);
  if (!binary) {
    throw new UsageError(`OUROBOROS_TEMPORAL_BIN should name Temporal's CLI, but ${path} is not it. Fix or unset it.`);
  }
  if (last && !isCompatible(binary.serverVersion, last))
    throw wrongVersion(last, `${path} has ${binary.serverVersion}`);
  return binary;
}

function isCompatible(version: string, last: ServerBinary | null): boolean {
  return last ? sharesSchema(version, last.serverVersion) : !isOlder(version, PINNED.serverVersion);
}

async function inspect(path: string, last: ServerBinary | null): Promise<ServerBinary | null> {
  try {
    const stamp = stampOf(path);
    if (!stamp) return null;
    if (last?.path === path && last.stamp === stamp) return last;
    const stdout = await runProgram(path, ['--version'], { timeout: 30_000 });
    // Some builds call themselves 0.0.0-DEV, so only the server's own version tells.
    const serverVersion = /\(Server (\d+\.\d+\.\d+)/i.exec(stdout)?.[1];
    return serverVersion ? { path, serverVersion, stamp } : null;
  } catch {
    return null;
  }
}

function wrongVersion(last: ServerBinary, found: string): UsageError {
  return new UsageError(
    `The database of the live runs needs Temporal server ${last.serverVersion}, and ${found}. Set OUROBOROS_TEMPORAL_BIN ` +
      'to a CLI with that server. Or end each run with "ouroboros stop --now" and start it again, on a new database.',
  );
}
