import { Client, Connection, type ConnectionOptions } from '@temporalio/client';
import { messageOf } from '../../core/errors.ts';
import { connectionOptions, withPort } from './access.ts';
import type { Cluster } from './cluster.ts';

/** Connects, or says within seconds why it cannot. Close it with `client.connection.close()`. */
export async function connect(cluster: Cluster): Promise<Client> {
  const options = clientOptions(cluster);
  const settings = {
    ...options,
    // The embedded server may be restarting, and is back within a second.
    connectTimeout: cluster.embedded ? 15_000 : 4000,
    channelArgs: {
      'grpc.initial_reconnect_backoff_ms': 100,
      'grpc.max_reconnect_backoff_ms': 1000,
      ...options.channelArgs,
    },
  };
  const connection = Connection.lazy(settings);
  try {
    await connection.ensureConnected();
  } catch (error) {
    await connection.close();
    const fault = cluster.embedded ? error : await underlyingFault(cluster);
    if (fault) throw unreachable(cluster, fault);
    // It answers now, so one side or the other had only stalled.
    return new Client({ connection: Connection.lazy(settings), namespace: cluster.namespace });
  }
  return new Client({ connection, namespace: cluster.namespace });
}

/** grpc-js reads only lower-case proxy variables, and only this process's, so it is told of the proxy. */
function clientOptions(cluster: Cluster): ConnectionOptions {
  const { proxy, ...options } = connectionOptions(cluster);
  const direct = { 'grpc.enable_http_proxy': 0 };
  if (!proxy) return { ...options, channelArgs: direct };
  const { targetHost, basicAuth } = proxy;
  const target = withPort(cluster.address);
  const channelArgs = {
    ...direct,
    'grpc.default_authority': target,
    'grpc.http_connect_target': `dns:${target}`,
    ...(basicAuth && { 'grpc.http_connect_creds': `${basicAuth.username}:${basicAuth.password}` }),
  };
  return { ...options, address: targetHost, channelArgs };
}

export function unreachable(cluster: Cluster, error: unknown): Error {
  const remedy = cluster.embedded
    ? 'Run "ouroboros down" and "ouroboros up", outside any sandbox.'
    : 'Check the network, any proxy, and the address, namespace, TLS settings and key in TEMPORAL_* or your Temporal profile.';
  const where = `${cluster.address} (namespace "${cluster.namespace}")`;
  return new Error(
    `Cannot reach Temporal at ${where}: ${messageOf(error).replace(/[.\s]*(Resolution note:\s*)?$/, '')}. ${remedy}`,
  );
}

/** Connecting only says that time ran out. One call without retries says why: a refusal, a name, a certificate. */
async function underlyingFault(cluster: Cluster): Promise<unknown> {
  const connection = Connection.lazy({ ...clientOptions(cluster), interceptors: [] });
  try {
    await connection.withDeadline(Date.now() + 1000, () => connection.workflowService.getSystemInfo({}));
    return null;
  } catch (error) {
    return error;
  } finally {
    await connection.close();
  }
}
