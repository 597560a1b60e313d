import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { homeFolder, homePath } from '../../activities/store/home.ts';
import { type HostContext, updateRecord } from './context.ts';
import { idleLimitMs } from './environment.ts';

/** Tells the host that a command is about to use it. Call it before reading the host's state. */
export function markWanted(): void {
  writeFileSync(join(homeFolder('host'), 'wanted'), '');
}

/** Returns a function to call with each count of open workflows. It ends the host after a long time with none. */
export function watchIdleness(host: HostContext): (openWorkflows: number | null) => void {
  let busyAt = Date.now();
  return (openWorkflows) => {
    if (openWorkflows !== 0) busyAt = Date.now();
    const isIdle = (): boolean => Date.now() - Math.max(busyAt, wantedAt()) > idleLimitMs();
    if (!isIdle()) return;
    // Take the cluster out of the host's record, then check again: a racing command has either marked it wanted, or will find none.
    const { cluster } = host.record;
    updateRecord(host, { cluster: null });
    if (isIdle()) host.ending.abort('it was idle');
    else updateRecord(host, { cluster });
  };
}

function wantedAt(): number {
  return statSync(homePath('host', 'wanted'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
