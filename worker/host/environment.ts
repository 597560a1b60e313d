import { delimiter, isAbsolute } from 'node:path';
import { NO_TURN, TURN_MARKER } from '../../activities/process/process-table.ts';
import { isWithin } from '../../activities/process/sandbox/policy.ts';
import { homePath } from '../../activities/store/home.ts';
import { enclosingCheckout } from '../../activities/store/installation.ts';

const KEPT = new RegExp(
  '^(HOME|USER|LOGNAME|LANG|LC_\\w+|TZ|TMPDIR|XDG_\\w+|DBUS_SESSION_BUS_ADDRESS|DEVELOPER_DIR' +
    '|GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH)|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS' +
    '|OUROBOROS_(HOST_IDLE_MS|KEEP_AWAKE|METRICS_ADDRESS))$',
);

/**
 * What the host and the worker keep of the shell that happened to start them. Keys stay out. If that shell was an
 * agent's, the host is marked as no part of its turn, or it would be ended with it.
 */
export function hostEnvironment(): Record<string, string> {
  const kept = Object.entries(process.env).filter(([name]) => KEPT.test(name));
  const path = new Set([...pathFolders(), '/usr/local/bin', '/usr/bin', '/bin']);
  return {
    ...Object.fromEntries(kept),
    PATH: [...path].join(delimiter),
    OUROBOROS_HOME: homePath(),
    [TURN_MARKER]: NO_TURN,
  };
}

/** The folders of `PATH` that mean the same from any working directory, and that this checkout's agents cannot write. */
export function pathFolders(): string[] {
  const checkout = enclosingCheckout(process.cwd());
  const isProjects = (folder: string): boolean =>
    folder.endsWith('/node_modules/.bin') || (checkout !== null && isWithin(folder, checkout));
  return (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder) && !isProjects(folder));
}

/** How long the host stays with nothing to do. */
export function idleLimitMs(): number {
  const asked = Number(process.env.OUROBOROS_HOST_IDLE_MS);
  return asked > 0 ? asked : 30 * 60_000;
}
