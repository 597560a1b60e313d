import { existsSync } from 'node:fs';
import { startWatch } from '../activities/alerts/start-watch.ts';
import { closeLaunch } from '../activities/launch/close.ts';
import { alreadyLive, type LaunchPlan } from '../activities/launch/plan-run.ts';
import { noteLaunch } from '../activities/launch/prepare.ts';
import { launchWithCharter } from '../activities/store/charter.ts';
import { saveEnvironment } from '../activities/store/environment.ts';
import { homeFolder } from '../activities/store/home.ts';
import { viewOf } from '../activities/store/journal.ts';
import { type Launch, writeLaunch } from '../activities/store/launch.ts';
import { ownerKey, ownerName } from '../activities/store/owner-key.ts';
import { newLaunchId, runIdOf, workflowIdOf } from '../activities/store/runs.ts';
import { openBranch } from '../activities/workspace/branch/open-branch.ts';
import { addWorktree } from '../activities/workspace/branch/worktree.ts';
import { checkoutOf } from '../activities/workspace/checkout-of.ts';
import type { GitNote } from '../activities/workspace/git/checkout.ts';
import { lock } from '../activities/workspace/locks.ts';
import { tell } from '../activities/workspace/workspace.ts';
import { warn } from '../client/terminal/output.ts';
import { lastEndedNumber } from '../core/journal/select.ts';
import { deadlineOf } from '../core/run/deadline.ts';
import type { Cluster } from './cluster/cluster.ts';
import { ensureHost } from './host/ensure.ts';

/** Carries out a plan: the lock, the host, the branch, the run's folder, and last the workflow. */
export async function startLaunch(plan: LaunchPlan): Promise<Launch> {
  const runId = runIdOf(plan.origin, plan.run);
  const id = newLaunchId();
  const other = lock({ ...plan, runId, id });
  if (other !== null) throw alreadyLive(other);

  // Temporal's client takes as long to load as the server takes to start.
  const [cluster, { startWorkflow }] = await Promise.all([ensureHost(warn), import('./cluster/start-workflow.ts')]);
  const launch = launchOf(plan, { runId, id }, cluster);
  const { base, notes } = await openCheckout(launch);
  homeFolder('runs', runId);
  writeLaunch(launch);
  if (plan.charter) launchWithCharter(launch, plan.charter);
  saveEnvironment(runId, plan.env);
  noteLaunch(launch, { repository: plan.repository, owner: ownerName(), base, cluster });
  startWatch(launch, plan.env);
  tell(launch, lastEndedNumber(viewOf(launch)), notes);
  try {
    await startWorkflow(launch, viewOf(launch), cluster);
  } catch (error) {
    await closeLaunch(launch, { reason: 'lost' });
    throw error;
  }
  return launch;
}

function launchOf(plan: LaunchPlan, ids: Pick<Launch, 'runId' | 'id'>, cluster: Cluster): Launch {
  const { run, flow, origin, dir, branch, charterPath, goal, config, fileConfig, cast } = plan;
  const startedAt = Date.now();
  return {
    version: 1,
    ...ids,
    ...{ run, flow, origin, dir, branch, charterPath, goal, config, fileConfig, startedAt },
    flowSettings: plan.flowSettings,
    chains: cast.chains,
    loggedOut: cast.loggedOut,
    deadline: deadlineOf(config.stop, startedAt, startedAt),
    workflowId: workflowIdOf(ids.runId),
    cluster: cluster.embedded ? null : cluster.address,
    setupDue: !existsSync(dir),
    ownerKey: plan.shared ? null : ownerKey(),
  };
}

async function openCheckout(launch: Launch): Promise<{ base: string | null; notes: GitNote[] }> {
  if (launch.branch === null) return { base: null, notes: [] };
  const users = { ...checkoutOf(launch), dir: launch.origin };
  return launch.dir === launch.origin
    ? openBranch(users)
    : addWorktree(users, launch.dir, { copy: launch.config.worktree.copy });
}
