// The worker process. The host starts it beside the server, and names the cluster once that answers.
import { once } from 'node:events';
import type { Client } from '@temporalio/client';
import { currentBuild } from '../activities/disk/installation.ts';
import { hostQueue } from '../activities/disk/machine.ts';
import { activities } from '../activities/index.ts';
import { liveRuns } from '../activities/run/registry.ts';
import { keepSpareSupervisor } from '../activities/turn/spare.ts';
import { messageOf } from '../core/errors.ts';
import type { Cluster } from './cluster/cluster.ts';
import { connect } from './cluster/connect.ts';
import { prepareEmbeddedNamespace } from './cluster/namespace.ts';
import { createWorker } from './create.ts';
import { idleLimitMs } from './host/environment.ts';
import { attempt } from './host/session.ts';
import type { WorkerReport } from './host/worker.ts';
import { log } from './log.ts';
import { installRuntime } from './runtime.ts';

try {
  log('info', 'Worker starting', { build: currentBuild().id, pid: process.pid });
  installRuntime();
  const [cluster] = (await once(process, 'message')) as [Cluster];
  const [client, worker] = await Promise.all([connect(cluster), createWorker(cluster, hostQueue(), activities)]);
  if (cluster.embedded) await prepareEmbeddedNamespace(client);
  keepSpareSupervisor();
  tellHost(null);
  setInterval(() => countOpenWorkflows(client), Math.min(5000, idleLimitMs() / 4));
  await worker.run();
  process.exit(0);
} catch (error) {
  log('error', messageOf(error), { stack: error });
  process.exit(1);
}

async function countOpenWorkflows(client: Client): Promise<void> {
  const query = `TaskQueue = "${hostQueue()}" AND ExecutionStatus = "Running"`;
  const answer = await client.withDeadline(Date.now() + 4000, () => client.workflow.count(query)).catch(() => null);
  tellHost(answer?.count ?? null);
}

/** If the host was killed nobody listens, and the runs go on until another host takes over. */
function tellHost(openWorkflows: number | null): void {
  attempt(() => process.send?.({ liveRuns: liveRuns().length, openWorkflows } satisfies WorkerReport, () => {}));
}
