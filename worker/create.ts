import { NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { builtFile } from '../activities/store/installation.ts';
import { connectionOptions } from './cluster/access.ts';
import type { Cluster } from './cluster/cluster.ts';

/** A worker for one task queue, on a connection of its own, set to pick up quickly after a crash. */
export async function createWorker(
  cluster: Cluster,
  taskQueue: string,
  activities: object,
  options: Partial<WorkerOptions> = {},
): Promise<Worker> {
  return Worker.create({
    connection: await NativeConnection.connect(connectionOptions(cluster)),
    namespace: cluster.namespace,
    taskQueue,
    activities,
    workflowBundle: { codePath: builtFile('workflows.js') },
    // By default a dead worker holds up its workflows for ten seconds, and takes a minute of heartbeats with it.
    stickyQueueScheduleToStartTimeout: '1s',
    maxHeartbeatThrottleInterval: '1s',
    defaultHeartbeatThrottleInterval: '1s',
    // A turn, like a wait for news to publish, holds its slot for as long as it lasts and only watches a file.
    ...(!options.tuner && { maxConcurrentActivityTaskExecutions: 1000 }),
    maxCachedWorkflows: 200,
    // Activities are cancelled at once. Their supervisors go on, and the next worker attaches to them.
    shutdownGraceTime: 0,
    shutdownForceTime: '2s',
    ...options,
  });
}
