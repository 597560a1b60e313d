import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** Where everything outside the repository lives. */
export function homePath(...parts: string[]): string {
  const { OUROBOROS_HOME, XDG_STATE_HOME } = process.env;
  if (OUROBOROS_HOME) return resolve(OUROBOROS_HOME, ...parts);
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support', 'ouroboros', ...parts);
  return join(XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'ouroboros', ...parts);
}

/** Makes a folder in the home, closed to other users like every folder made on the way. */
export function homeFolder(...parts: string[]): string {
  const folder = homePath(...parts);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}
