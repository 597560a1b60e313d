import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { listFolder } from '../../activities/store/files.ts';
import { homePath } from '../../activities/store/home.ts';
import { currentBuild } from '../../activities/store/installation.ts';
import type { ProcessIdentity } from '../../activities/store/process-identity.ts';
import { writeStored } from '../../activities/store/stored-file.ts';
import { messageOf } from '../../core/errors.ts';
import { causeIn, log } from '../log.ts';
import type { HostRecord } from './state.ts';
import { hostLock } from './state.ts';

const HEALTHY_MS = 10_000;
const BACKOFF_MS = [0, 250, 1000, 2000, 5000, 15_000, 30_000];

/** What the parts of one running host share. */
export interface HostContext {
  record: HostRecord;
  /** Aborted when the host is to end: with an `Error` if it failed, else with the reason in words. */
  ending: AbortController;
  /** Called after each change of the record. */
  listeners: Set<() => void>;
  /** When the worker last got SIGTERM, by `performance.now()`. */
  workerTerminatedAt: number;
  /** Resolves once the worker has reported all that has happened to it so far, or has ended. */
  hearFromWorker?: () => Promise<void>;
}

export function newContext(host: ProcessIdentity): HostContext {
  const empty = { server: null, worker: null, cluster: null, workerReady: false, faults: {} };
  const record: HostRecord = { build: currentBuild(), host, ...empty };
  return { record, ending: new AbortController(), listeners: new Set(), workerTerminatedAt: -Infinity };
}

/** Changes the record and writes it, unless that would recreate a deleted home. */
export function updateRecord(host: HostContext, change: Partial<HostRecord>): void {
  Object.assign(host.record, change);
  if (hasHome()) writeStored(homePath('host', 'state.json'), host.record, { durable: false });
  for (const listener of host.listeners) listener();
}

/** False once the home is deleted, even if another host has since recreated it. */
export function hasHome(): boolean {
  const lock = hostLock();
  // A lock that is there and has no holder was damaged.
  return lock.isMine() || (listFolder(homePath('host', 'lock')).length > 0 && lock.tryTake());
}

/** Restarts a child, with backoff, until the host ends. `runOnce` resolves with the cause of its exit. */
export async function keepAlive(
  host: HostContext,
  name: 'server' | 'worker',
  runOnce: (onReady: () => void) => Promise<string>,
): Promise<void> {
  const { signal } = host.ending;
  for (let exits = 0; !signal.aborted && hasHome(); exits++) {
    const startedAt = performance.now();
    let wasReady = false;
    const cause = await runOnce(() => {
      wasReady = true;
    }).catch(messageOf);
    if (signal.aborted) return;
    if (performance.now() - startedAt > HEALTHY_MS) exits = 0;
    // One that started and was then ended from outside, however often, will start again.
    if (wasReady && /^(killed by SIG(KILL|TERM)|exit code 0)$/.test(cause)) exits = Math.min(exits, 1);
    const waitMs = BACKOFF_MS[Math.min(exits, BACKOFF_MS.length - 1)];
    log('warn', `The ${name} ended`, { cause, restartInMs: waitMs });
    if (exits >= 2) tryOrLog(() => setFault(host, name, `The ${name} keeps ending: ${cause}`));
    await sleep(waitMs, null, { signal }).catch(() => {});
  }
}

export function setFault(host: HostContext, name: keyof HostRecord['faults'], fault: string | undefined): void {
  if (host.record.faults[name] === fault) return;
  updateRecord(host, { faults: { ...host.record.faults, [name]: fault } });
}

/** Resolves with the cause when the child has ended, or could not be started. */
export function causeOfExit(child: ChildProcess, written: () => string): Promise<string> {
  return new Promise((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.once('exit', (code, signal) => {
      resolve(signal ? `killed by ${signal}` : (code && causeIn(written())) || `exit code ${code}`);
    });
  });
}

/** For background tasks that can fail on a full disk, which must not end the process. */
export function tryOrLog(task: () => void): void {
  try {
    task();
  } catch (error) {
    log('warn', 'A background task failed', { error: messageOf(error) });
  }
}
