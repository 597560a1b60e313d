import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { policyOf } from '../../activities/iteration/settings.ts';
import { type RunFlags, withRunFlags } from '../../activities/launch/flags.ts';
import { namesBacklog } from '../../activities/launch/task-list.ts';
import { ownerKey, ownerName } from '../../activities/store/owner-key.ts';
import { newLaunchId, poolRunIdOf, workflowIdOf } from '../../activities/store/runs.ts';
import { runBranch } from '../../activities/workspace/git/refs.ts';
import { type Config, defaultConfig } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { reduce } from '../../core/journal/reduce.ts';
import type { RunView } from '../../core/journal/view.ts';
import { type PoolRequest, parseRequest, poolQueue } from '../../core/pool/request.ts';
import { deadlineOf } from '../../core/run/deadline.ts';
import { THREE_ROLES } from '../../core/run/flow.ts';
import type { RunInput } from '../../core/run/state.ts';
import { FORMAT_VERSION } from '../../core/stored.ts';
import type { Cluster } from '../../worker/cluster/cluster.ts';
import { connect } from '../../worker/cluster/connect.ts';
import { sharedCluster } from '../../worker/cluster/namespace.ts';
import { startOptions } from '../../worker/cluster/start-workflow.ts';
import type { FoundRun } from '../runs/find.ts';
import { isPolled } from '../runs/published.ts';
import { remoteRun } from '../runs/remote.ts';
import { warn } from '../terminal/output.ts';

export interface PoolFlags extends RunFlags {
  pool?: string;
  repo?: string;
  ref?: string;
}

/** Queues a run for a pool. It needs no checkout, and starts no host. */
export async function startOnPool(goal: string | undefined, flags: PoolFlags): Promise<FoundRun> {
  const { pool, repo } = flags;
  if (namesBacklog(flags) || flags.parallel !== undefined)
    throw new UsageError('A backlog runs on one machine, and not on a pool. Leave out --pool, --repo and --ref.');
  if (pool === undefined || repo === undefined)
    throw new UsageError('A run on a pool needs both: ouroboros run --pool NAME --repo URL [--ref REF]');
  if (goal !== undefined)
    throw new UsageError(
      'A pool takes the goal from the repository. Commit and push a charter, and leave it out here.',
    );
  if (flags.charter !== undefined || flags.config !== undefined)
    throw new UsageError(
      'A pool takes the charter and the config from the repository. Commit and push them, and leave out --charter and --config.',
    );
  if (flags.allowDirty || flags.worktree)
    throw new UsageError('A pool works in a clone of its own. Leave out --allow-dirty and --worktree.');
  if (flags.sandbox)
    throw new UsageError(
      'A pool takes the sandbox from the repository. Commit and push "sandbox: true" in its config, and leave out --sandbox.',
    );
  if (flags.pr)
    throw new UsageError(
      'A pool opens no pull request. Leave out --pr, and run "ouroboros land --pr" in a clone of your own.',
    );
  const queue = poolQueue(pool);
  const config = withRunFlags(defaultConfig(), flags);
  const request = requestOf(repo, flags, config);
  const runId = poolRunIdOf(repo, request.runName);
  const input: RunInput = {
    ref: { run: runId, launch: request.launch },
    placement: { queue, epoch: 0 },
    pool: { request, timeoutMs: null, said: [] },
  };

  const cluster = await sharedCluster();
  const client = await connect(cluster);
  const view = queuedView(request, config, cluster, workflowIdOf(runId));
  try {
    await client.workflow.start(THREE_ROLES, startOptions(input, view, request.ownerKey, cluster));
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    throw new UsageError(
      `The run "${view.run}" of this repository is already live. See it with "ouroboros status ${runId}", or start another with --run-name.`,
    );
  }
  if (!(await isPolled(client, queue)))
    warn(`No worker serves "${pool}" now, so the run waits for one: ouroboros worker --pool ${pool} --allow ${repo}`);
  return remoteRun({ cluster, client }, runId);
}

function requestOf(repo: string, flags: PoolFlags, config: Config): PoolRequest {
  const { maxIterations, maxUsage, maxCost, harness, model, actor, critic, scribe } = flags;
  const launchedAt = Date.now();
  // "07:30" is meant in the user's zone, which the worker does not know.
  const moment = deadlineOf({ ...config.stop, after: null }, launchedAt, launchedAt)?.at;
  const until = moment === undefined ? undefined : new Date(moment).toISOString();
  return parseRequest({
    ...{ repo, ref: flags.ref ?? null, runName: flags.runName ?? config.run, launch: newLaunchId(), launchedAt },
    owner: ownerName(),
    ownerKey: flags.shared ? null : ownerKey(),
    flags: {
      for: flags.for,
      until,
      maxIterations,
      maxUsage,
      maxCost,
      harness,
      model,
      actor,
      critic,
      scribe,
      ...(flags.followBase && { followBase: true }),
    },
  });
}

/** All that is known of the run until a worker has read its repository. */
function queuedView(request: PoolRequest, config: Config, cluster: Cluster, workflowId: string): RunView {
  const { launch, runName: run, repo: repository, owner, launchedAt: at } = request;
  const { address, namespace, uiUrl } = cluster;
  const deadline = deadlineOf(config.stop, at, at);
  const chains = { actor: [], critic: [], scribe: [] };
  return reduce(null, {
    ...{ v: FORMAT_VERSION, at, type: 'launched', launch, run, flow: THREE_ROLES, repository, owner, chains },
    ...{ host: '', checkout: '', branch: runBranch(run), base: null, pushed: true, metricGoal: null, sandbox: null },
    temporal: { address, namespace, uiUrl, workflowId },
    stops: policyOf({ config, fileConfig: config, chains, deadline }).stops,
  }) as RunView;
}
