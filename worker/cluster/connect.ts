import { Client, Connection } from '@temporalio/client';
import { messageOf } from '../../core/errors.ts';
import { connectionOptions } from './access.ts';
import type { Cluster } from './cluster.ts';

/** Connects, or says within seconds why it cannot. Close it with `client.connection.close()`. */
export async function connect(cluster: Cluster): Promise<Client> {
  const connection = Connection.lazy({
    ...connectionOptions(cluster),
    // The embedded server may be restarting, and is back within a second.
    connectTimeout: cluster.embedded ? 15_000 : 4000,
    channelArgs: {
      'grpc.initial_reconnect_backoff_ms': 100,
      'grpc.max_reconnect_backoff_ms': 1000,
      ...(cluster.embedded && { 'grpc.enable_http_proxy': 0 }),
    },
  });
  try {
    await connection.ensureConnected();
  } catch (error) {
    await connection.close();
    throw unreachable(cluster, (await underlyingFault(cluster)) ?? error);
  }
  return new Client({ connection, namespace: cluster.namespace });
}

export function unreachable(cluster: Cluster, error: unknown): Error {
  const remedy = cluster.embedded
    ? 'Run "ouroboros up".'
    : 'Check the network, and the address, namespace, TLS settings and key in TEMPORAL_* or your Temporal profile.';
  const where = `${cluster.address} (namespace "${cluster.namespace}")`;
  return new Error(
    `Cannot reach Temporal at ${where}: ${messageOf(error).replace(/[.\s]*(Resolution note:\s*)?$/, '')}. ${remedy}`,
  );
}

/** Connecting only says that time ran out. One call without retries says why: a refusal, a name, a certificate. */
async function underlyingFault(cluster: Cluster): Promise<unknown> {
  if (cluster.embedded) return null;
  const connection = Connection.lazy({ ...connectionOptions(cluster), interceptors: [] });
  try {
    await connection.withDeadline(Date.now() + 1000, () => connection.workflowService.getSystemInfo({}));
    return null;
  } catch (error) {
    return error;
  } finally {
    await connection.close();
  }
}
