import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { homeFolder } from '../../activities/store/home.ts';
import { builtFile, currentBuild } from '../../activities/store/installation.ts';
import { type ClusterAccess, isRemembered, isSameCluster, rememberedCluster } from '../cluster/access.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { type LogName, withLog, withLogHint } from '../log.ts';
import { isOlder } from '../server/version.ts';
import { causeOfExit } from './context.ts';
import { hostEnvironment } from './environment.ts';
import { markWanted } from './idle.ts';
import { chosenCluster, clusterOfLiveRuns, planHost, type Report } from './plan.ts';
import type { HostPlan } from './run.ts';
import {
  endHost,
  type HostRecord,
  type HostState,
  hiddenHostError,
  hostRecord,
  hostState,
  settledHostState,
} from './state.ts';

const START_LIMIT_MS = 90_000;

/** Starts the host if none runs, and resolves when workflows can be started. The worker may still be loading. */
export async function ensureHost(report: Report = () => {}): Promise<Cluster> {
  return reachHost(chosenCluster(), report);
}

/** `ensureHost` for commands about runs that exist: in a shell that names no cluster, it goes to where they are. */
export async function reviveHost(report: Report = () => {}): Promise<Cluster> {
  return reachHost(clusterOfLiveRuns(report), report);
}

/** Resolves when the host's worker takes tasks. */
export async function workerReady(): Promise<void> {
  for (const deadline = performance.now() + START_LIMIT_MS; performance.now() < deadline; await sleep(25)) {
    const state = hostState();
    if (state.workerReady) return;
    if (state.fault) throw new Error(state.fault);
    if (!state.running) throw failure('The host ended', 'worker');
  }
  throw failure('The worker is still not ready', 'worker');
}

async function reachHost(access: ClusterAccess | null, report: Report): Promise<Cluster> {
  const first = await settledHostState();
  if (first.hidden) return hiddenHostsCluster(first, access);
  let plan: HostPlan | undefined;
  let spawned: SpawnedHost | undefined;
  let deadline = performance.now() + START_LIMIT_MS;
  for (markWanted(); performance.now() < deadline; await sleep(15)) {
    const { running, cluster, fault, pids } = hostState();
    const record = hostRecord();
    const isAnswering = record?.host.pid === pids.host && Boolean(cluster || record.faults.server);
    const isOurs = isAnswering && pids.host === spawned?.pid;
    if (isOurs && fault && record.faults.server) throw new Error(fault);
    const change = isAnswering && !isOurs ? reasonToReplace(record, access) : null;
    if (isAnswering && cluster && !change) {
      if (fault) report(fault);
      return cluster;
    }
    if (spawned?.failure) throw failure(spawned.failure, 'host');
    if (!change && (running || spawned?.running)) continue;
    if (!plan) {
      // Plan first, so that an unreachable cluster leaves the old host running. The state is then read again.
      plan = await planHost(access, report);
      deadline = performance.now() + START_LIMIT_MS;
      markWanted();
    } else if (change && record) {
      report(`Restarting the host ${change}.`);
      await endHost(record.host);
    } else {
      spawned = spawnHost(plan);
    }
  }
  throw failure('The host does not answer. Run "ouroboros down" and try again', 'host');
}

/** Such a host can be used, but not replaced. */
function hiddenHostsCluster({ cluster, fault }: HostState, access: ClusterAccess | null): Cluster {
  if (fault) throw new Error(fault);
  if (!cluster || !isSameCluster(access, rememberedCluster())) throw hiddenHostError();
  markWanted();
  return cluster;
}

function reasonToReplace({ build, faults }: HostRecord, access: ClusterAccess | null): string | null {
  // Its binary may have been removed. A new host looks for one again, or fails with the cause.
  if (faults.server || faults.worker) return `because its ${faults.server ? 'server' : 'worker'} keeps ending`;
  if (!isRemembered(access)) return "for this shell's Temporal settings";
  const { id, version } = currentBuild();
  return id === build.id || isOlder(version, build.version) ? null : `on this build of Ouroboros ${version}`;
}

interface SpawnedHost {
  pid: number | undefined;
  running: boolean;
  failure: string | null;
}

/** Of several hosts spawned at once, one takes the lock and the others exit silently. */
function spawnHost(plan: HostPlan): SpawnedHost {
  // Not execa, which would add 20 ms to the start of a run.
  const { started: child, written } = withLog('host', (fd) =>
    spawn(process.execPath, [builtFile('host.js')], {
      cwd: homeFolder(),
      env: hostEnvironment(),
      detached: true,
      stdio: ['pipe', fd, fd],
    }),
  );
  child.stdin?.on('error', () => {}).end(JSON.stringify(plan));
  child.unref();
  const host: SpawnedHost = { pid: child.pid, running: true, failure: null };
  void causeOfExit(child, written).then((cause) => {
    host.running = false;
    if (child.exitCode !== 0 && !child.signalCode) host.failure = cause;
  });
  return host;
}

function failure(cause: string, log: LogName): Error {
  return new Error(withLogHint(cause, log));
}
