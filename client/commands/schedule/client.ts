import type { Client } from '@temporalio/client';
import type { Cluster } from '../../../worker/cluster/cluster.ts';
import { connect } from '../../../worker/cluster/connect.ts';

const TIMEOUT_MS = 30_000;

export async function withClient<T>(cluster: Cluster, work: (client: Client) => Promise<T>): Promise<T> {
  const client = await connect(cluster);
  try {
    return await client.withDeadline(Date.now() + TIMEOUT_MS, () => work(client));
  } finally {
    await client.connection.close();
  }
}
