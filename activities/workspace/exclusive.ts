import { readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../core/errors.ts';
import { runPath } from '../store/launch.ts';
import { identify, isRunning } from '../store/process-identity.ts';

const queues = new Map<string, Promise<unknown>>();
let self: string | undefined;

/** A process that holds the run for longer than this is frozen, and must not keep the run from stopping. */
const PATIENCE_MS = 30_000;
const POLL_MS = 50;

/**
 * Runs one step of a run at a time, in order of arrival. After a missed heartbeat Temporal starts a second attempt
 * while the first may still be in the middle of a git command.
 */
export function exclusively<T>(runId: string, step: () => T | Promise<T>): Promise<T> {
  const result = (queues.get(runId) ?? Promise.resolve()).then(() => holding(runPath(runId, 'busy'), step));
  const settled = result.catch(() => {});
  queues.set(runId, settled);
  void settled.then(() => queues.get(runId) === settled && queues.delete(runId));
  return result;
}

/** With no server to signal, `stop --now` closes the run from its own process, beside a worker that may be mid-step. */
async function holding<T>(link: string, step: () => T | Promise<T>): Promise<T> {
  for (let waited = 0; !take(link); waited += POLL_MS) {
    if (waited < PATIENCE_MS && isHeld(link)) await sleep(POLL_MS);
    else rmSync(link, { force: true });
  }
  try {
    return await step();
  } finally {
    rmSync(link, { force: true });
  }
}

/** A link is made whole in one call, and a short one needs no room on the disk. Where none can be made, the step goes on. */
function take(link: string): boolean {
  self ??= JSON.stringify(identify(process.pid));
  try {
    symlinkSync(self, link);
    return true;
  } catch (error) {
    return !hasCode(error, 'EEXIST');
  }
}

function isHeld(link: string): boolean {
  try {
    return isRunning(JSON.parse(readlinkSync(link)));
  } catch {
    return false;
  }
}
