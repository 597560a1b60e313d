// The worker process. The host starts it beside the server, and names the cluster once that answers.
import { keepSpareSupervisor } from '../activities/process/start-turn.ts';
import { activities } from '../activities/steps/index.ts';
import { currentBuild } from '../activities/store/installation.ts';
import { hostQueue } from '../activities/store/machine-id.ts';
import { keepPresent } from '../activities/store/presence.ts';
import { ownIdentity } from '../activities/store/process-identity.ts';
import { messageOf } from '../core/errors.ts';
import type { Cluster } from './cluster/cluster.ts';
import { connect } from './cluster/connect.ts';
import { prepareEmbeddedNamespace } from './cluster/namespace.ts';
import { createWorker } from './create.ts';
import { startJanitor } from './janitor.ts';
import { log } from './log.ts';
import { reportToHost } from './report.ts';
import { startRetention } from './retention.ts';
import { retryAbandonedSteps } from './retry-steps.ts';
import { installRuntime } from './runtime.ts';
import { scheduleSteps } from './schedules/start-night.ts';
import { triggerUnlessPaused } from './schedules/temporal-schedule.ts';
import { watchSchedules } from './schedules/watch-schedules.ts';
import { startWatcher } from './watcher.ts';

// Agents stop their servers with `pkill node`.
process.title = 'ouroboros-worker';

try {
  log('info', 'Worker starting', { build: currentBuild().id, pid: process.pid });
  installRuntime();
  // The SDK shuts the worker down. The host needs to know that its own SIGTERM did not come alone.
  process.on('SIGTERM', () => process.send?.('SIGTERM', () => {}));
  const named = new Promise<Cluster>((resolve) =>
    process.on('message', (message: Cluster | 'ping') => {
      // A signal that is pending is handled first.
      if (message === 'ping') setImmediate(() => process.send?.('pong', () => {}));
      else resolve(message);
    }),
  );
  keepPresent(ownIdentity().namespace);
  startWatcher();
  const schedules = watchSchedules();
  const queue = hostQueue();
  const cluster = await named;
  const connected = connect(cluster);
  const steps = { ...activities, ...scheduleSteps(connected, cluster) };
  const retried = connected.then((client) => retryAbandonedSteps(client, cluster)).catch(() => {});
  const [client, worker] = await Promise.all([connected, createWorker(cluster, queue, steps), retried]);
  if (cluster.embedded) await prepareEmbeddedNamespace(client);
  keepSpareSupervisor();
  startJanitor(client, cluster);
  startRetention(client, cluster);
  schedules.onLate = (schedule) => triggerUnlessPaused(client, schedule);
  reportToHost(client, cluster, queue);
  await worker.run();
  process.exit(0);
} catch (error) {
  log('error', messageOf(error), { stack: error });
  process.exit(1);
}
