import { type ChildProcess, spawn } from 'node:child_process';
import { homePath } from '../../activities/store/home.ts';
import { builtFile } from '../../activities/store/installation.ts';
import { identify } from '../../activities/store/process-identity.ts';
import { withLog } from '../log.ts';
import { causeOfExit, type HostContext, keepAlive, tryOrLog, updateRecord } from './context.ts';
import { hostEnvironment } from './environment.ts';

/** What a worker tells its host, from when it is ready. `openWorkflows` is `null` when the cluster will not say. */
export type WorkerReport = { liveRuns: number } | { openWorkflows: number | null } | { clusterFault: string | null };

/** After an outage this long the SDK's own backoff is slower than a new worker. */
const LONG_OUTAGE_MS = 6000;

/** A small young generation keeps a waiting worker small, and makes each fork of git cheaper. */
const NODE_FLAGS = ['--max-semi-space-size=2'];
/** glibc would give each thread an arena of its own, and keep what each has freed. */
const ALLOCATOR = { MALLOC_ARENA_MAX: '2', MALLOC_TRIM_THRESHOLD_: '262144' };

export function keepWorker(host: HostContext, onReport: (report: WorkerReport) => void): Promise<void> {
  return keepAlive(host, 'worker', (onReady) => runWorker(host, onReady, onReport));
}

/** Alerts are the worker's job. While it keeps ending, a process with nothing of Temporal in it sends them. */
export function keepAlertsGoing(host: HostContext): void {
  let standIn: ChildProcess | null = null;
  host.listeners.add(() => {
    if (!host.record.faults.worker) {
      standIn?.stdin?.end();
      standIn = null;
    } else if (!standIn || standIn.exitCode !== null || standIn.signalCode !== null) {
      const options = { cwd: homePath(), env: hostEnvironment() };
      standIn = spawn(process.execPath, [builtFile('alerts.js')], {
        ...options,
        stdio: ['pipe', 'inherit', 'inherit'],
      });
      standIn.on('error', () => {});
    }
  });
}

async function runWorker(
  host: HostContext,
  onReady: () => void,
  onReport: (report: WorkerReport) => void,
): Promise<string> {
  // Not execa, which would add 7 MB to the waiting host.
  const { started: child, written } = withLog('worker', (fd) =>
    spawn(process.execPath, [...NODE_FLAGS, builtFile('worker.js')], {
      cwd: homePath(),
      // Its keys are those that the host was given, whatever a profile says.
      env: { ...hostEnvironment(), ...ALLOCATOR, TEMPORAL_CONFIG_FILE: '/dev/null' },
      detached: true,
      stdio: ['ignore', fd, fd, 'ipc'],
    }),
  );
  const exited = causeOfExit(child, written);
  let address: string | null = null;
  let lostAt: number | null = null;

  function followCluster(): void {
    const { cluster } = host.record;
    if (!cluster) {
      if (address) lostAt ??= performance.now();
      return;
    }
    if (!address) child.send(cluster, () => {});
    else if (address !== cluster.address || (lostAt && performance.now() - lostAt > LONG_OUTAGE_MS)) child.kill();
    address = cluster.address;
    lostAt = null;
  }

  child.on('exit', (_code, signal) => {
    if (signal === 'SIGTERM') host.workerTerminatedAt = performance.now();
  });
  child.on('message', (report: WorkerReport | 'SIGTERM' | 'pong') => {
    if (report === 'pong') return;
    if (report === 'SIGTERM') {
      host.workerTerminatedAt = performance.now();
      return;
    }
    onReady();
    if (!host.record.workerReady) {
      tryOrLog(() => updateRecord(host, { workerReady: true, faults: { server: host.record.faults.server } }));
    }
    onReport(report);
  });
  host.hearFromWorker = () =>
    new Promise((resolve) => {
      child.on('message', (report) => report === 'pong' && resolve()).send('ping', () => {});
      void exited.then(() => resolve());
    });
  try {
    // The worker idles until it is sent the cluster, by which time its pid is recorded.
    host.listeners.add(followCluster);
    updateRecord(host, { worker: child.pid ? identify(child.pid) : null });
    return await exited;
  } finally {
    host.listeners.delete(followCluster);
    child.kill('SIGKILL');
    updateRecord(host, { worker: null, workerReady: false });
  }
}
