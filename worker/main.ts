// The worker process. The host starts it beside the server, and names the cluster once that answers.
import { once } from 'node:events';
import { keepSpareSupervisor } from '../activities/process/start-turn.ts';
import { activities } from '../activities/steps/index.ts';
import { hostQueue } from '../activities/store/home.ts';
import { currentBuild } from '../activities/store/installation.ts';
import { messageOf } from '../core/errors.ts';
import type { Cluster } from './cluster/cluster.ts';
import { connect } from './cluster/connect.ts';
import { prepareEmbeddedNamespace } from './cluster/namespace.ts';
import { createWorker } from './create.ts';
import { startJanitor } from './janitor.ts';
import { log } from './log.ts';
import { reportToHost } from './report.ts';
import { installRuntime } from './runtime.ts';
import { startWatcher } from './watcher.ts';

try {
  log('info', 'Worker starting', { build: currentBuild().id, pid: process.pid });
  installRuntime();
  startWatcher();
  const queue = hostQueue();
  const [cluster] = (await once(process, 'message')) as [Cluster];
  const [client, worker] = await Promise.all([connect(cluster), createWorker(cluster, queue, activities)]);
  if (cluster.embedded) await prepareEmbeddedNamespace(client);
  keepSpareSupervisor();
  startJanitor(client, cluster);
  reportToHost(client, queue);
  await worker.run();
  process.exit(0);
} catch (error) {
  log('error', messageOf(error), { stack: error });
  process.exit(1);
}
