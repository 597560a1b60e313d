import type { Client } from '@temporalio/client';
import { ownerKey, signed } from '../../activities/store/owner-key.ts';
import { runIdIn, workflowIdOf } from '../../activities/store/runs.ts';
import { UsageError } from '../../core/errors.ts';
import { CONTROL_SIGNAL, type Control } from '../../core/run/control.ts';
import type { ClusterAccess } from '../../worker/cluster/access.ts';
import { type Cluster, clusterAt } from '../../worker/cluster/cluster.ts';
import { connect, unreachable } from '../../worker/cluster/connect.ts';
import type { FoundRun, RunNow } from './find.ts';
import { closedRun, type Execution, isOpen, type Memo, memoOf, openRun } from './published.ts';

/** A run as the cluster lists it. */
export interface Listed {
  runId: string;
  memo: Memo;
  open: boolean;
  found: FoundRun;
}

interface ClusterClient {
  cluster: Cluster;
  /** It is never closed: an idle connection does not keep a command from ending. */
  client: Client;
}

const MAX_LISTED = 1000;
const TIMEOUT_MS = 10_000;
const CACHE_MS = 400;

/** The latest launch of each run on a cluster. Uses only built-in search attributes, and skips other workflows. */
export async function listRemoteRuns({ address, namespace }: ClusterAccess): Promise<Listed[]> {
  const cluster = clusterAt({ address, namespace });
  const remote = { cluster, client: await connect(cluster) };
  const query = `WorkflowId STARTS_WITH "${workflowIdOf('')}" AND ExecutionStatus != "ContinuedAsNew"`;
  const listed = new Map<string, Listed>();
  let nextPageToken: Uint8Array | undefined;
  do {
    const request = { namespace, query, pageSize: 100, nextPageToken };
    const page = await callCluster(remote, (client) => client.workflowService.listWorkflowExecutions(request));
    // Open workflows come first, and then the latest.
    for (const execution of page.executions) {
      const runId = runIdIn(execution.execution?.workflowId ?? '');
      const memo = listed.has(runId) ? null : memoOf(execution);
      if (memo) listed.set(runId, listing(remote, runId, execution, memo));
    }
    nextPageToken = page.nextPageToken;
  } while (nextPageToken?.length && listed.size < MAX_LISTED);
  return [...listed.values()];
}

/** A run on another machine. `last` is the fallback if its memo can no longer be read. */
export function remoteRun(remote: ClusterClient, runId: string, last?: Memo): FoundRun {
  const workflowId = workflowIdOf(runId);
  let memo = last;
  let latest: { at: number; now: RunNow } | undefined;

  async function describe(client: Client): Promise<RunNow> {
    const request = { namespace: remote.cluster.namespace, execution: { workflowId } };
    const description = await client.workflowService.describeWorkflowExecution(request);
    const execution = description.workflowExecutionInfo ?? {};
    memo = memoOf(execution) ?? memo;
    if (!memo) throw new Error(`The workflow ${workflowId} has no snapshot`);
    return withLocalAddress(
      remote,
      runId,
      isOpen(execution) ? await openRun(client, description, memo) : closedRun(execution, memo),
    );
  }

  async function read(): Promise<RunNow> {
    if (!latest || Date.now() - latest.at > CACHE_MS)
      latest = { now: await callCluster(remote, describe), at: Date.now() };
    return latest.now;
  }

  async function send(message: Control): Promise<void> {
    const { view } = await read();
    if ('text' in message && memo?.ownerKey && memo.ownerKey !== ownerKey())
      throw new UsageError(
        `"${view.run}" takes steering and charters only from where ${view.owner} launched it. A run that is launched with --shared takes them from anyone.`,
      );
    const sent = 'text' in message ? signed({ run: runId, launch: memo?.launch ?? '' }, message) : message;
    const { client } = remote;
    await client.withDeadline(Date.now() + TIMEOUT_MS, () =>
      client.workflow.getHandle(workflowId).signal(CONTROL_SIGNAL, sent),
    );
  }
  return { launch: null, read, send };
}

/** A closed workflow cannot change, so its listing is enough. */
function listing(remote: ClusterClient, runId: string, execution: Execution, memo: Memo): Listed {
  const open = isOpen(execution);
  const closed = { launch: null, read: async () => withLocalAddress(remote, runId, closedRun(execution, memo)) };
  return { runId, memo, open, found: open ? remoteRun(remote, runId, memo) : closed };
}

/** Uses this machine's cluster address, since `ui` opens it and a snapshot could name any address. */
function withLocalAddress(
  { cluster: { address, namespace } }: ClusterClient,
  runId: string,
  { view, status }: RunNow,
): RunNow {
  const temporal = { address, namespace, workflowId: workflowIdOf(runId), uiUrl: process.env.OUROBOROS_UI_URL || null };
  return { view: { ...view, temporal }, status };
}

async function callCluster<T>({ cluster, client }: ClusterClient, call: (client: Client) => Promise<T>): Promise<T> {
  try {
    return await client.withDeadline(Date.now() + TIMEOUT_MS, () => call(client));
  } catch (error) {
    throw unreachable(cluster, error);
  }
}
