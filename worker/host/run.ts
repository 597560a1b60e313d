import { once } from 'node:events';
import { commandFolder } from '../../activities/store/command-shim.ts';
import { homeFolder, homePath } from '../../activities/store/home.ts';
import { ownIdentity } from '../../activities/store/process-identity.ts';
import { writeStored } from '../../activities/store/stored-file.ts';
import { messageOf } from '../../core/errors.ts';
import type { ClusterAccess } from '../cluster/access.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { log, rotateLogs } from '../log.ts';
import type { ServerBinary } from '../server/binary.ts';
import { type HostContext, hasHome, newContext, tryOrLog, updateRecord } from './context.ts';
import { watchIdleness } from './idle.ts';
import { wakeLock } from './power.ts';
import { keepServer } from './server.ts';
import { pruneBuilds, stageBuild } from './stage.ts';
import { endChildren, endOrphans, hostLock } from './state.ts';
import { keepWorker } from './worker.ts';

/** What a host is to serve. It may hold keys, so it is sent through a pipe. */
export type HostPlan = { access: null; binary: ServerBinary } | { access: ClusterAccess; cluster: Cluster };

/** Makes this process the home's host, unless there is one, and resolves with its exit code when it should end. */
export async function runHost(plan: HostPlan): Promise<number> {
  homeFolder('host');
  if (!hostLock().tryTake()) return 0;
  const host = newContext(ownIdentity());
  const { signal } = host.ending;
  for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(name, () => host.ending.abort(`it got ${name}`));
  log('info', 'Host starting', { pid: process.pid, build: host.record.build });

  await endOrphans();
  // Readable only by the user. The worker connects with it, and `up` finds the cluster by it after a reboot.
  writeStored(homePath('host', 'cluster.json'), { access: plan.access });
  updateRecord(host, { cluster: plan.access ? plan.cluster : null });
  if (!plan.access) void keepServer(host, plan.binary);
  superviseWorker(host);
  setInterval(tryOrLog, 1000, () => (hasHome() ? rotateLogs() : host.ending.abort('its home was deleted')));

  if (!signal.aborted) await once(signal, 'abort');
  tryOrLog(() => updateRecord(host, { cluster: null }));
  await endChildren(host.record);
  const failed = signal.reason instanceof Error;
  log(failed ? 'error' : 'info', failed ? messageOf(signal.reason) : `Host ended: ${signal.reason}`);
  return failed ? 1 : 0;
}

function superviseWorker(host: HostContext): void {
  const keepAwake = wakeLock();
  const noteOpenWorkflows = watchIdleness(host);
  let hasReported = false;
  void keepWorker(host, (report) => {
    // Not before the first report: until then the server and the worker need the processor.
    if (!hasReported) void keepBuild();
    hasReported = true;
    tryOrLog(() => ('liveRuns' in report ? keepAwake(report.liveRuns > 0) : noteOpenWorkflows(report.openWorkflows)));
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
