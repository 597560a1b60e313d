import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeJson } from '../../activities/store/files.ts';
import { homePath } from '../../activities/store/home.ts';
import { currentBuild } from '../../activities/store/installation.ts';
import { holdsClaim } from '../../activities/store/lock.ts';
import type { ProcessIdentity } from '../../activities/store/process-identity.ts';
import { messageOf } from '../../core/errors.ts';
import { causeIn, log } from '../log.ts';
import type { HostRecord } from './state.ts';

const HEALTHY_MS = 10_000;
const BACKOFF_MS = [0, 250, 1000, 2000, 5000, 15_000, 30_000];

/** What the parts of one running host share. */
export interface Session {
  record: HostRecord;
  /** Aborted when the host is to end: with an `Error` if it failed, else with the reason in words. */
  ending: AbortController;
  /** Called after each change of the record. */
  listeners: Set<() => void>;
}

export function newSession(host: ProcessIdentity): Session {
  const empty = { server: null, worker: null, cluster: null, workerReady: false, faults: {} };
  const record: HostRecord = { version: 1, build: currentBuild(), host, ...empty };
  return { record, ending: new AbortController(), listeners: new Set() };
}

/** Changes the record and writes it, unless that would bring a deleted home back. */
export function updateRecord(session: Session, change: Partial<HostRecord>): void {
  Object.assign(session.record, change);
  if (hasHome()) writeJson(homePath('host', 'state.json'), session.record);
  for (const listener of session.listeners) listener();
}

/** False once the home is deleted, even if another host has since made it anew. */
export function hasHome(): boolean {
  return holdsClaim(homePath('host', 'lock'));
}

/** Runs one life of a child after another until the host ends. A life resolves with the cause of its death. */
export async function keepAlive(
  session: Session,
  name: 'server' | 'worker',
  live: () => Promise<string>,
): Promise<void> {
  const { signal } = session.ending;
  for (let deaths = 0; !signal.aborted && hasHome(); deaths++) {
    const born = performance.now();
    const cause = await live().catch(messageOf);
    if (signal.aborted) return;
    if (performance.now() - born > HEALTHY_MS) deaths = 0;
    // Being killed from outside, however often, is no sign that the next life will fail.
    if (cause === 'killed by SIGKILL') deaths = Math.min(deaths, 1);
    const waitMs = BACKOFF_MS[Math.min(deaths, BACKOFF_MS.length - 1)];
    log('warn', `The ${name} ended`, { cause, restartInMs: waitMs });
    if (deaths >= 2) attempt(() => setFault(session, name, `The ${name} keeps ending: ${cause}`));
    await sleep(waitMs, null, { signal }).catch(() => {});
  }
}

export function setFault(session: Session, name: 'server' | 'worker', fault: string | undefined): void {
  updateRecord(session, { faults: { ...session.record.faults, [name]: fault } });
}

/** Resolves with the cause when the child has ended, or could not be started. */
export function causeOfDeath(child: ChildProcess, written: () => string): Promise<string> {
  return new Promise((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.once('exit', (code, signal) => {
      resolve(signal ? `killed by ${signal}` : (code && causeIn(written())) || `exit code ${code}`);
    });
  });
}

/** For chores that a full disk can fail, none of which is worth the host's life. */
export function attempt(chore: () => void): void {
  try {
    chore();
  } catch (error) {
    log('warn', 'A chore failed', { error: messageOf(error) });
  }
}
