import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homePath } from './home.ts';

// A command in another PID namespace, as in a sandbox, cannot see the host's processes. So the host and the worker keep
// touching a file. Without it, a container that was restarted could never take over from its last host.

const PRESENCE_MS = 2000;
const STALE_MS = 15_000;

/** Keeps saying that this home's processes in the namespace are alive. It never recreates a deleted home. */
export function keepPresent(namespace = ''): void {
  const mark = (): void => {
    try {
      writeFileSync(fileOf(namespace), '');
    } catch {
      // The home is gone, or the disk is full.
    }
  };
  mark();
  setInterval(mark, PRESENCE_MS).unref();
}

/** For a host that starts or ends: whatever marked itself present before is gone. */
export function resetPresence(): void {
  rmSync(homePath('host', 'present'), { recursive: true, force: true });
  mkdirSync(homePath('host', 'present'));
}

/** When the namespace was last marked, or `null` if that was too long ago. */
export function presentAt(namespace = ''): number | null {
  const at = statSync(fileOf(namespace), { throwIfNoEntry: false })?.mtimeMs;
  return at !== undefined && Math.abs(Date.now() - at) < STALE_MS ? at : null;
}

function fileOf(namespace: string): string {
  return homePath('host', 'present', namespace.replace(/\D/g, '') || 'all');
}
