import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { homePath } from '../../activities/store/home.ts';
import { ProcessLock, processSchema } from '../../activities/store/lock.ts';
import { isRunning, type ProcessIdentity, signalProcess } from '../../activities/store/process-identity.ts';
import { readStored } from '../../activities/store/stored-file.ts';
import { flagOrFalse } from '../../core/fields.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { clusterSchema } from '../cluster/cluster.ts';

/** `host/state.json`, which only the holder of the host's lock writes. It outlives the host, to name its orphans. */
const hostRecordSchema = z.object({
  build: z.object({ id: z.string(), version: z.string() }),
  host: processSchema,
  server: z.nullable(processSchema),
  worker: z.nullable(processSchema),
  /** Set while workflows can be started. */
  cluster: z.nullable(clusterSchema),
  workerReady: flagOrFalse,
  /** Why the server or the worker keeps exiting. */
  faults: z._default(z.object({ server: z.optional(z.string()), worker: z.optional(z.string()) }), {}),
});
export type HostRecord = z.infer<typeof hostRecordSchema>;

export interface HostState {
  running: boolean;
  /** Runs go on: the host is up, or it alone was killed, and its worker and server carry on. */
  serving: boolean;
  /** `null` unless workflows can be started there now. */
  cluster: Cluster | null;
  /** Of those that run. A server and a worker may outlive a host that was killed. */
  pids: { host: number | null; server: number | null; worker: number | null };
  workerReady: boolean;
  /** Why the server or the worker keeps dying, if one does. */
  fault: string | null;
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
    fault: own?.faults.server ?? own?.faults.worker ?? null,
  };
}

/** Ends the host, or what a killed one left, and says whether there was any. Agents' turns go on. */
export async function stopHost(): Promise<boolean> {
  const found = Object.values(hostState().pids).some(Boolean);
  await endProcess(hostLock().holder(), 10_000);
  await endOrphans();
  return found;
}

export async function endOrphans(): Promise<void> {
  const record = hostRecord();
  if (record && !isRunning(record.host)) await endChildren(record);
}

/** The worker goes first, so that it can hand its activities back to the server. */
export async function endChildren({ worker, server }: HostRecord): Promise<void> {
  await endProcess(worker, server && !isRunning(server) ? 0 : 3000);
  // Every commit is on disk already, and a graceful shutdown only waits for pollers.
  await endProcess(server, 200);
}

export async function endProcess(identity: ProcessIdentity | null, graceMs: number): Promise<void> {
  if (!identity) return;
  signalProcess(identity, 'SIGTERM');
  signalProcess(identity, 'SIGCONT');
  for (const deadline = Date.now() + graceMs; isRunning(identity); await sleep(20)) {
    if (Date.now() >= deadline) signalProcess(identity, 'SIGKILL');
  }
}

export function hostLock(): ProcessLock {
  return new ProcessLock(homePath('host', 'lock'));
}

export function hostRecord(): HostRecord | null {
  return readStored(homePath('host', 'state.json'), hostRecordSchema);
}

function isRecordOf(host: ProcessIdentity, record: HostRecord | null): boolean {
  return record?.host.pid === host.pid && record.host.started === host.started && record.host.boot === host.boot;
}

function runningPid(identity: ProcessIdentity | null | undefined): number | null {
  return identity && isRunning(identity) ? identity.pid : null;
}
