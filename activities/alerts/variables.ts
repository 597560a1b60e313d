import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Environment } from '../store/environment.ts';
import { PROXY_VARIABLES } from '../store/proxy.ts';
import { readUserText } from '../store/user-text.ts';

const NAMES = ['PO_USER', 'PO_TOKEN', 'NTFY_URL', 'NTFY_TOKEN', 'OUROBOROS_WEBHOOK_URL'];
const MAX_DOTENV_BYTES = 1024 * 1024;

/** The variables that say where alerts go. The environment wins over the checkout's `.env`, even with an empty value. */
export function alertVariables(env: Environment, root: string): Environment {
  const all = { ...readDotenv(root), ...env };
  // A file must not be able to send the shell's Pushover keys somewhere else.
  const found = [...NAMES.map((name) => [name, all[name]]), ['OUROBOROS_PUSHOVER_URL', env.OUROBOROS_PUSHOVER_URL]];
  const channels = setOf(found);
  // Only with a channel, since having variables means that alerts are wanted.
  const proxy = channels.length > 0 ? setOf(PROXY_VARIABLES.map((name) => [name, env[name]])) : [];
  return Object.fromEntries([...channels, ...proxy]);
}

function setOf(variables: (string | undefined)[][]): (string | undefined)[][] {
  return variables.map(([name, value]) => [name, value?.trim()]).filter(([, value]) => value);
}

function readDotenv(root: string): Partial<Environment> {
  try {
    return parseEnv(readUserText(join(root, '.env'), { label: '.env', maxBytes: MAX_DOTENV_BYTES }));
  } catch {
    // Usually there is none, and `.env` may be a Python environment's folder.
    return {};
  }
}
