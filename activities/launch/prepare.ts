import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Charter } from '../../core/charter/charter.ts';
import { UsageError } from '../../core/errors.ts';
import type { Launched } from '../../core/journal/events.ts';
import { lastEndedNumber } from '../../core/journal/select.ts';
import { deadlineOf } from '../../core/run/deadline.ts';
import type { ResolvedChains } from '../agents/resolve-chains.ts';
import { saveHarnessSettings } from '../agents/save-settings.ts';
import { startWatch } from '../alerts/start-watch.ts';
import { noteCharter } from '../iteration/orient.ts';
import { shownSettings } from '../iteration/settings.ts';
import { criteriaState } from '../memory/charter.ts';
import { charterInForce, launchWithCharter } from '../store/charter.ts';
import { entryValues, sealChains, sealConfig } from '../store/entry-environment.ts';
import { type Environment, removeEnvironment, saveEnvironment } from '../store/environment.ts';
import { homeFolder } from '../store/home.ts';
import { note, viewOf } from '../store/journal.ts';
import { type Launch, writeLaunch } from '../store/launch.ts';
import { newLaunchId, workflowIdOf } from '../store/runs.ts';
import { CheckoutLock } from '../workspace/checkout-lock.ts';
import { lockLaunch } from '../workspace/locks.ts';
import { withOutsideGit } from '../workspace/sandbox/outside.ts';
import { Workspace } from '../workspace/workspace.ts';
import { baseNameAtLaunch } from './base-name.ts';
import { alreadyLiveText } from './examine.ts';

/** A launch that has passed every check, and has changed nothing yet. */
export interface LaunchPlan
  extends Pick<Launch, 'runId' | 'run' | 'flow' | 'origin' | 'dir' | 'branch' | 'charterPath' | 'goal' | 'ownerKey'>,
    Pick<Launch, 'config' | 'fileConfig' | 'flowSettings' | 'goalSource' | 'charterFile' | 'configFile'> {
  /** For display. */
  repository: string;
  owner: string;
  charter: Charter | null;
  resolved: ResolvedChains;
  env: Environment;
  notes: string[];
  /** On a pool's worker, what the lease has decided already. */
  leased?: Required<Pick<Launch, 'id' | 'lease' | 'deadline'>>;
}

/** Where the launch's workflow runs. */
export interface LaunchCluster extends Omit<Launched['temporal'], 'workflowId'> {
  embedded: boolean;
}

/**
 * Creates every launch: the lock, the branch, the run's folder and the journal's first lines. It
 * needs no terminal and no server. The caller then starts the workflow, or is serving one already.
 */
export async function prepareLaunch(plan: LaunchPlan, cluster: LaunchCluster): Promise<Launch> {
  const launch = launchOf(plan, cluster);
  const { heldBy, handOver } = lockLaunch(launch);
  const checkoutLock = new CheckoutLock(launch.dir);
  try {
    const obstacle = heldBy ? alreadyLiveText(heldBy) : checkoutLock.take(launch, { launching: true });
    if (obstacle) throw new UsageError(obstacle);
    const workspace = new Workspace(launch);
    const baseBranch = await baseNameAtLaunch(launch);
    const { base, notes } = await withOutsideGit(launch, plan.env, () => workspace.open());
    homeFolder('runs', launch.runId);
    writeLaunch(launch);
    if (plan.charter) launchWithCharter(launch, plan.charter);
    saveEnvironment(launch.runId, { ...plan.env, ...entryValues(plan.resolved.chains, plan.env) });
    await saveHarnessSettings(launch).catch((error: unknown) => {
      removeEnvironment(launch.runId);
      throw error;
    });
    // A new worktree has a git folder only now.
    checkoutLock.take(launch);
    noteLaunch(launch, plan, { base, baseBranch }, cluster);
    // A pool's runs send no alerts, and no user has edited its clones.
    if (launch.lease) return launch;
    startWatch(launch, plan.env);
    workspace.report(lastEndedNumber(viewOf(launch)), notes);
    return launch;
  } finally {
    handOver();
  }
}

function launchOf(plan: LaunchPlan, cluster: LaunchCluster): Launch {
  const { runId, run, flow, origin, dir, branch, charterPath, goal, ownerKey, config, fileConfig, flowSettings } = plan;
  const startedAt = Date.now();
  return {
    ...{ runId, run, flow, origin, dir, branch, charterPath, goal, ownerKey, flowSettings },
    ...{ config: sealConfig(config), fileConfig: sealConfig(fileConfig) },
    ...(plan.leased ?? { id: newLaunchId(), deadline: deadlineOf(config.stop, startedAt, startedAt) }),
    startedAt,
    goalSource: plan.goalSource,
    charterFile: plan.charterFile,
    configFile: plan.configFile,
    chains: sealChains(plan.resolved.chains),
    loggedOut: plan.resolved.loggedOut,
    workflowId: workflowIdOf(runId),
    cluster: cluster.embedded ? null : cluster.address,
    setupDue: plan.leased !== undefined || !existsSync(dir),
  };
}

/** With these lines, views have the run's goal and criteria before its first step. */
function noteLaunch(
  launch: Launch,
  plan: LaunchPlan,
  start: Pick<Launched, 'base' | 'baseBranch'>,
  cluster: LaunchCluster,
): void {
  const { id, run, flow, dir, branch, workflowId, lease } = launch;
  const { address, namespace, uiUrl } = cluster;
  note(launch, {
    type: 'launched',
    ...{ launch: id, run, flow, owner: plan.owner, repository: plan.repository, ...(lease && { pushed: true }) },
    ...{ checkout: dir, host: hostname(), branch, ...start, temporal: { address, namespace, workflowId, uiUrl } },
    ...shownSettings(launch),
  });
  const charter = launch.charterPath && charterInForce(launch);
  if (charter) noteCharter(launch, charter, criteriaState(dir, charter));
}
