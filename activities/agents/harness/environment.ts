import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../../store/environment.ts';

/** The folders that several CLIs read. No CLI's own variable moves them. */
export const SHARED_SKILL_FOLDERS = {
  project: '.agents/skills',
  user: (env: Environment): string => join(homeOf(env), '.agents/skills'),
};

export function homeOf(env: Environment): string {
  return env.HOME || homedir();
}

export function without(env: Environment, names: RegExp | string[]): Environment {
  const matches = (name: string): boolean => (Array.isArray(names) ? names.includes(name) : names.test(name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !matches(name)));
}

/** The checkout that a worktree belongs to, or else the folder itself. The CLIs keep some settings by that one. */
export function mainCheckout(cwd: string): string {
  const main = /^gitdir: (.*)\/\.git\/worktrees\/[^/]+$/.exec(readSettings(cwd, '.git').trim())?.[1];
  return main ? resolve(cwd, main) : cwd;
}

/** Where a CLI keeps its settings: the folder in its own variable, or else this one in the user's home. */
export function settingsFolder(env: Environment, variable: string, usual: string): string {
  const home = homeOf(env);
  return env[variable]?.replace(/^~(?=\/|$)/, () => home) || join(home, usual);
}

/** One spelling for each folder, whether or not it exists. */
export function realFolder(folder: string): string {
  try {
    return realpathSync(folder);
  } catch {
    return resolve(folder);
  }
}

/** The names in one of a CLI's own folders, or none if it is unreadable. */
export function listSettings(folder: string, { recursive = false } = {}): string[] {
  try {
    return readdirSync(folder, { recursive, encoding: 'utf8' }).sort();
  } catch {
    return [];
  }
}

/** One of a CLI's own files. If it is unreadable, the CLI reports that itself. */
export function readSettings(folder: string, name: string): string {
  try {
    return readFileSync(join(folder, name), 'utf8');
  } catch {
    return '';
  }
}
