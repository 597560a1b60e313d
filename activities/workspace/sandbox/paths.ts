import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Config } from '../../../core/config/schema.ts';
import { isWithin, type SandboxPolicy } from '../../process/sandbox/policy.ts';
import type { Environment } from '../../store/environment.ts';

/** A checkout, and what is set for it. */
export interface Site {
  dir: string;
  sandbox: Config['sandbox'];
  env: Environment;
  /** The user's own checkout, where the run may have worked before it moved to a worktree. */
  origin?: string;
  /** Where agents have worked before. These can be read. */
  otherCheckouts?: string[];
}

export function checkoutsOf({ dir, origin = dir, otherCheckouts = [] }: Site): string[] {
  return [...new Set([dir, origin, ...otherCheckouts])];
}

export function userHome(env: Environment): string {
  return env.HOME || homedir();
}

/** A path of the config, made absolute. */
export function configuredPath(path: string, { dir, env }: Site): string {
  return resolve(
    dir,
    path.replace(/^~(?=\/|$)/, () => userHome(env)),
  );
}

/** With every link resolved, as far as the path exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(realPath(dirname(path)), basename(path));
  }
}

export function existingPaths(paths: string[]): string[] {
  return [...new Set([...new Set(paths)].filter(existsSync).map(realPath))];
}

/** The real paths that a key opens. A link in a writable folder may be the agent's, so it cannot lead out of that folder. */
export function openedPaths(key: 'write' | 'read', site: Site): string[] {
  const named = (paths: string[]): string[] => paths.map((path) => configuredPath(path, site));
  const writable = [site.dir, ...named(site.sandbox.write)].flatMap((path) => [path, realPath(path)]);
  const leadsOut = (path: string): boolean =>
    writable.some((root) => path !== root && isWithin(path, root) && !isWithin(realPath(path), realPath(root)));
  return named(site.sandbox[key])
    .filter((path) => !leadsOut(path))
    .map(realPath);
}

/** Each can name a file, of the checkout perhaps, that a program loads as it starts. */
const LOADS_CODE = ['LD_PRELOAD', 'NODE_OPTIONS', 'BASH_ENV'];

/** The variables to change for what runs outside, so that it takes nothing from where a sandboxed command can write. */
export function outsideVariables(site: Site): SandboxPolicy['outside'] {
  const { env } = site;
  const checkouts = checkoutsOf(site);
  const writable = [...checkouts, ...checkouts.map(realPath), ...openedPaths('write', site)];
  const isSafe = (folder: string): boolean =>
    isAbsolute(folder) && !writable.some((root) => isWithin(resolve(folder), root) || isWithin(realPath(folder), root));
  const safeIn = (folders = ''): string[] => folders.split(delimiter).filter(isSafe);
  return {
    ...Object.fromEntries(LOADS_CODE.filter((name) => env[name]).map((name) => [name, ''])),
    ...(env.LD_LIBRARY_PATH && { LD_LIBRARY_PATH: safeIn(env.LD_LIBRARY_PATH).join(delimiter) }),
    PATH: [...new Set([...safeIn(env.PATH), '/usr/bin', '/bin'])].join(delimiter),
  };
}
