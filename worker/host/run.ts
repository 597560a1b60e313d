import { once } from 'node:events';
import { commandFolder } from '../../activities/store/command-shim.ts';
import { homeFolder } from '../../activities/store/home.ts';
import { keepPresent, resetPresence } from '../../activities/store/presence.ts';
import { ownIdentity } from '../../activities/store/process-identity.ts';
import { messageOf } from '../../core/errors.ts';
import type { ClusterAccess } from '../cluster/access.ts';
import { rememberCluster } from '../cluster/access.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { log, rotateLogs } from '../log.ts';
import type { ServerBinary } from '../server/binary.ts';
import { type HostContext, hasHome, newContext, setFault, tryOrLog, updateRecord } from './context.ts';
import { watchIdleness } from './idle.ts';
import { wakeLock } from './power.ts';
import { keepServer } from './server.ts';
import { endOnSignals } from './signals.ts';
import { pruneBuilds, stageBuild } from './stage.ts';
import { endChildren, endLastHost, hostLock, hostRecord } from './state.ts';
import { keepAlertsGoing, keepWorker } from './worker.ts';

/** What a host is to serve. It may hold keys, so it is sent through a pipe. */
export type HostPlan = { access: null; binary: ServerBinary } | { access: ClusterAccess; cluster: Cluster };

/** Makes this process the home's host, unless there is one, and resolves with its exit code when it should end. */
export async function runHost(plan: HostPlan, { foreground = false } = {}): Promise<number> {
  // Agents stop their servers with `pkill node`.
  process.title = 'ouroboros-host';
  homeFolder('host');
  if (!hostLock().tryTake()) return 0;
  const host = newContext(ownIdentity());
  const { signal } = host.ending;
  endOnSignals(host, { foreground });
  resetPresence();
  keepPresent(host.record.host.namespace);
  log('info', 'Host starting', { pid: process.pid, build: host.record.build });

  await endLastHost();
  rememberCluster(plan.access);
  updateRecord(host, { cluster: plan.access ? plan.cluster : null });
  if (!plan.access) void keepServer(host, plan.binary);
  superviseWorker(host);
  setInterval(tryOrLog, 1000, () => {
    if (!hasHome()) return host.ending.abort('its home was deleted');
    // The host can write these two anew, should they be damaged.
    rememberCluster(plan.access);
    if (!hostRecord()) updateRecord(host, {});
    rotateLogs();
  });

  if (!signal.aborted) await once(signal, 'abort');
  tryOrLog(() => updateRecord(host, { cluster: null }));
  await endChildren(host.record);
  if (hasHome()) tryOrLog(resetPresence);
  const failed = signal.reason instanceof Error;
  log(failed ? 'error' : 'info', failed ? messageOf(signal.reason) : `Host ended: ${signal.reason}`);
  return failed ? 1 : 0;
}

function superviseWorker(host: HostContext): void {
  const keepAwake = wakeLock();
  const noteOpenWorkflows = watchIdleness(host);
  let hasReported = false;
  keepAlertsGoing(host);
  void keepWorker(host, (report) => {
    // Not before the first report: until then the server and the worker need the processor.
    if (!hasReported) void keepBuild();
    hasReported = true;
    tryOrLog(() => {
      if ('liveRuns' in report) keepAwake(report.liveRuns > 0);
      else if ('openWorkflows' in report) noteOpenWorkflows(report.openWorkflows);
      else if ('clusterFault' in report) setFault(host, 'cluster', report.clusterFault ?? undefined);
    });
  });
}

async function keepBuild(): Promise<void> {
  try {
    await stageBuild();
    commandFolder();
    await pruneBuilds();
  } catch (error) {
    log('warn', 'Cannot keep a copy of this build', { error: messageOf(error) });
  }
}
