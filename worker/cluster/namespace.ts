import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, type Connection, isGrpcServiceError } from '@temporalio/client';
import { UsageError } from '../../core/errors.ts';
import { type ClusterAccess, configuredCluster } from './access.ts';
import { type Cluster, clusterAt, SEARCH_ATTRIBUTES } from './cluster.ts';
import { connect, unreachable } from './connect.ts';

const RETENTION_SECONDS = 90 * 24 * 3600;
const KEYWORD = 2;
const NOT_FOUND = 5;

/** The cluster that this shell names, for what cannot be done on the embedded server. */
export function sharedCluster(): Promise<Cluster> {
  const access = configuredCluster();
  if (access) return prepareSharedCluster(access);
  throw new UsageError(
    'A pool needs a shared cluster, and none is named. Set TEMPORAL_ADDRESS, or a Temporal profile.',
  );
}

/** Proves that a shared cluster answers and has the namespace, and registers our search attributes if it may. */
export async function prepareSharedCluster({ address, namespace }: ClusterAccess): Promise<Cluster> {
  const uiUrl = process.env.OUROBOROS_UI_URL || null;
  const cluster = { ...clusterAt({ address, namespace }), uiUrl };
  const client = await connect(cluster);
  try {
    await withTimeout(client, () => client.workflowService.describeNamespace({ namespace }));
    return { ...cluster, searchAttributes: await registerSearchAttributes(client) };
  } catch (error) {
    if (!isGrpcServiceError(error) || error.code !== NOT_FOUND) throw unreachable(cluster, error);
    throw new UsageError(
      `Temporal at ${address} has no namespace "${namespace}". Create it or set TEMPORAL_NAMESPACE.`,
    );
  } finally {
    await client.connection.close();
  }
}

/** The embedded server would forget a finished run after a day. */
export async function prepareEmbeddedNamespace(client: Client): Promise<void> {
  const { namespace } = client.options;
  const { config } = await client.workflowService.describeNamespace({ namespace });
  if (Number(config?.workflowExecutionRetentionTtl?.seconds) < RETENTION_SECONDS) {
    // Protobuf takes a plain number where its types ask for a Long.
    const workflowExecutionRetentionTtl = { seconds: RETENTION_SECONDS as never };
    await client.workflowService.updateNamespace({ namespace, config: { workflowExecutionRetentionTtl } });
  }
  await registerSearchAttributes(client);
}

async function registerSearchAttributes(client: Client): Promise<boolean> {
  if (await knowsSearchAttributes(client)) return true;
  const { operatorService } = client.connection as Connection;
  const { namespace } = client.options;
  try {
    const known = await withTimeout(client, () => operatorService.listSearchAttributes({ namespace }));
    const missing = SEARCH_ATTRIBUTES.filter((name) => !(name in known.customAttributes));
    const searchAttributes = Object.fromEntries(missing.map((name) => [name, KEYWORD]));
    if (missing.length > 0) {
      await withTimeout(client, () => operatorService.addSearchAttributes({ namespace, searchAttributes }));
    }
  } catch {
    // Refused, unless a teammate has just registered them.
    return knowsSearchAttributes(client);
  }
  // A cluster's caches take some seconds to learn of them.
  for (const deadline = Date.now() + 15_000; Date.now() < deadline; await sleep(250)) {
    if (await knowsSearchAttributes(client)) return true;
  }
  return false;
}

/** Asks by using them, since Temporal Cloud lets no ordinary client list them. */
function knowsSearchAttributes(client: Client): Promise<boolean> {
  const query = SEARCH_ATTRIBUTES.map((name) => `${name} = "none"`).join(' AND ');
  return withTimeout(client, () => client.workflow.count(query)).then(
    () => true,
    () => false,
  );
}

function withTimeout<T>(client: Client, call: () => Promise<T>): Promise<T> {
  return client.withDeadline(Date.now() + 5000, call);
}
