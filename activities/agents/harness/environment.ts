import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../store/environment.ts';

/** The folders that several CLIs read. No CLI's own variable moves them. */
export const SHARED_SKILL_FOLDERS = {
  project: '.agents/skills',
  user: (env: Environment): string => join(env.HOME || homedir(), '.agents/skills'),
};

export function without(env: Environment, names: RegExp): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));
}

/** Where a CLI keeps its settings: the folder in its own variable, or else this one in the user's home. */
export function settingsFolder(env: Environment, variable: string, usual: string): string {
  const home = env.HOME || homedir();
  return env[variable]?.replace(/^~(?=\/|$)/, () => home) || join(home, usual);
}

/** One of a CLI's own files. If it is unreadable, the CLI reports that itself. */
export function readSettings(folder: string, name: string): string {
  try {
    return readFileSync(join(folder, name), 'utf8');
  } catch {
    return '';
  }
}
