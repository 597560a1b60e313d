import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { homeFolder, homePath } from '../../activities/store/home.ts';
import { idleLimitMs } from './environment.ts';
import { type Session, updateRecord } from './session.ts';

/** Tells the host that a command is about to use it. Call it before reading the host's state. */
export function markWanted(): void {
  writeFileSync(join(homeFolder('host'), 'wanted'), '');
}

/** Gives a function to call with each count of open workflows. It ends the host once there has long been none. */
export function watchIdleness(session: Session): (openWorkflows: number | null) => void {
  let busyAt = Date.now();
  return (openWorkflows) => {
    if (openWorkflows !== 0) busyAt = Date.now();
    const isIdle = (): boolean => Date.now() - Math.max(busyAt, wantedAt()) > idleLimitMs();
    if (!isIdle()) return;
    // Withdraw, then look again: a command either has left its mark by now, or will find no cluster on offer.
    const { cluster } = session.record;
    updateRecord(session, { cluster: null });
    if (isIdle()) session.ending.abort('it was idle');
    else updateRecord(session, { cluster });
  };
}

function wantedAt(): number {
  return statSync(homePath('host', 'wanted'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
