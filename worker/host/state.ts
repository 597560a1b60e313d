import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { homePath } from '../../activities/store/home.ts';
import { ProcessLock, processSchema } from '../../activities/store/lock.ts';
import { presentAt } from '../../activities/store/presence.ts';
import { isRunning, livenessOf, type ProcessIdentity, signalProcess } from '../../activities/store/process-identity.ts';
import { readStored } from '../../activities/store/stored-file.ts';
import { UsageError } from '../../core/errors.ts';
import { flagOrFalse } from '../../core/fields.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { clusterSchema } from '../cluster/cluster.ts';
import { withLogHint } from '../log.ts';

/** `host/state.json`, which only the holder of the host's lock writes. It outlives the host, to name its orphans. */
const hostRecordSchema = z.object({
  build: z.object({ id: z.string(), version: z.string() }),
  host: processSchema,
  server: z.nullable(processSchema),
  worker: z.nullable(processSchema),
  /** Set while workflows can be started. */
  cluster: z.nullable(clusterSchema),
  workerReady: flagOrFalse,
  /** Why the server or the worker keeps exiting, or the worker gets no answer from its cluster. */
  faults: z._default(z.partial(z.object({ server: z.string(), worker: z.string(), cluster: z.string() })), {}),
});
export type HostRecord = z.infer<typeof hostRecordSchema>;

const HIDDEN_TIMEOUT_MS = 5000;

export interface HostState {
  running: boolean;
  /** Runs go on: the host is up, or it alone was killed, and its worker and server carry on. */
  serving: boolean;
  /** `null` unless workflows can be started there now. */
  cluster: Cluster | null;
  /** Of those that run. A server and a worker may outlive a host that was killed. */
  pids: { host: number | null; server: number | null; worker: number | null };
  workerReady: boolean;
  /** Why runs are not served although the host is up, with the log to look in. */
  fault: string | null;
  /** The host's processes cannot be seen or signalled from here, as in a sandbox. */
  hidden: boolean;
}

/** Reads two small files, and starts nothing. */
export function hostState(): HostState {
  const host = hostLock().holder();
  const record = hostRecord();
  const own = host && isRecordOf(host, record) ? record : null;
  const pids = { host: host?.pid ?? null, server: runningPid(record?.server), worker: runningPid(record?.worker) };
  const cluster = own?.cluster && (!own.cluster.embedded || pids.server) ? own.cluster : null;
  return {
    running: host !== null,
    serving: host !== null || Boolean(pids.worker && (pids.server || record?.cluster?.embedded === false)),
    cluster,
    pids,
    workerReady: Boolean(own?.workerReady && pids.worker),
    fault: own && faultOf(own),
    hidden: [host, record?.worker].some((each) => each && livenessOf(each) === 'hidden'),
  };
}

/** As `hostState`, once a hidden host has shown a new sign of life, or its last has gone stale. */
export async function settledHostState(): Promise<HostState> {
  const lastSign = (): number | null => presentAt(hostRecord()?.host.namespace);
  for (const first = lastSign(); ; await sleep(100)) {
    const state = hostState();
    if (!state.hidden || first === null || lastSign() !== first) return state;
  }
}

export function hiddenHostError(): UsageError {
  return new UsageError(
    'The host is running, but its processes cannot be seen from here, as in a sandbox or another container. Run this command outside.',
  );
}

/** Ends the host, or what a killed one left, and says whether there was any. Agents' turns go on. */
export async function stopHost(): Promise<boolean> {
  const { pids, hidden } = await settledHostState();
  if (hidden) throw hiddenHostError();
  await endHost(hostLock().holder());
  if (!hostLock().holder()) await endLastHost();
  return Object.values(pids).some(Boolean);
}

/** Ends what the last host left. That host itself still runs only if its lock was damaged. */
export async function endLastHost(): Promise<void> {
  const record = hostRecord();
  if (!record) return;
  await endHost(record.host);
  await endChildren(record);
}

/** With SIGINT, since a host ignores most SIGTERMs. */
export function endHost(host: ProcessIdentity | null): Promise<void> {
  return endProcess(host, 10_000, 'SIGINT');
}

/** The worker goes first, so that it can hand its activities back to the server. */
export async function endChildren({ worker, server }: HostRecord): Promise<void> {
  await endProcess(worker, server && !isRunning(server) ? 0 : 3000);
  // Every commit is on disk already, and a graceful shutdown only waits for pollers.
  await endProcess(server, 200);
}

async function endProcess(
  identity: ProcessIdentity | null,
  graceMs: number,
  signal: NodeJS.Signals = 'SIGTERM',
): Promise<void> {
  if (!identity) return;
  signalProcess(identity, signal);
  signalProcess(identity, 'SIGCONT');
  for (const deadline = Date.now() + graceMs; isRunning(identity); await sleep(20)) {
    if (Date.now() < deadline) continue;
    signalProcess(identity, 'SIGKILL');
    if (Date.now() > deadline + HIDDEN_TIMEOUT_MS && livenessOf(identity) === 'hidden') throw hiddenHostError();
  }
}

export function hostLock(): ProcessLock {
  return new ProcessLock(homePath('host', 'lock'));
}

export function hostRecord(): HostRecord | null {
  return readStored(homePath('host', 'state.json'), hostRecordSchema);
}

function faultOf({ faults: { server, worker, cluster } }: HostRecord): string | null {
  const fault = server ?? worker ?? cluster;
  return fault ? withLogHint(fault, server ? 'server' : 'worker') : null;
}

function isRecordOf(host: ProcessIdentity, record: HostRecord | null): boolean {
  return record?.host.pid === host.pid && record.host.started === host.started && record.host.boot === host.boot;
}

function runningPid(identity: ProcessIdentity | null | undefined): number | null {
  return identity && isRunning(identity) ? identity.pid : null;
}
