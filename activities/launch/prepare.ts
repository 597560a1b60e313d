import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Charter } from '../../core/charter/charter.ts';
import { UsageError } from '../../core/errors.ts';
import type { Launched } from '../../core/journal/events.ts';
import { lastEndedNumber } from '../../core/journal/select.ts';
import { clearedBoard } from '../../core/limits/board.ts';
import { loggedOutAt, observeAll } from '../../core/limits/observe.ts';
import { deadlineOf } from '../../core/run/deadline.ts';
import { clip } from '../../core/text.ts';
import type { ResolvedChains } from '../agents/resolve-chains.ts';
import { saveHarnessSettings } from '../agents/save-settings.ts';
import { startWatch } from '../alerts/start-watch.ts';
import { noteCharter } from '../iteration/orient.ts';
import { shownSettings } from '../iteration/settings.ts';
import { criteriaState } from '../memory/charter.ts';
import { startShared, writeTasks } from '../store/backlog.ts';
import { charterInForce, launchWithCharter } from '../store/charter.ts';
import { entryValues, sealChains, sealConfig } from '../store/entry-environment.ts';
import { type Environment, removeEnvironment, saveEnvironment } from '../store/environment.ts';
import { homeFolder } from '../store/home.ts';
import { note, readView, viewOf } from '../store/journal.ts';
import { type Launch, writeLaunch } from '../store/launch.ts';
import { newLaunchId, workflowIdOf } from '../store/runs.ts';
import { type FlowCopy, forgetState, saveFirstCopy } from '../store/user-flow.ts';
import { CheckoutLock } from '../workspace/checkout-lock.ts';
import { lockLaunch } from '../workspace/locks.ts';
import { withOutsideGit } from '../workspace/sandbox/outside.ts';
import { Workspace } from '../workspace/workspace.ts';
import { baseNameAtLaunch } from './base-name.ts';
import { alreadyLiveText } from './examine.ts';
import type { TaskList } from './sources.ts';

/** A launch that has passed every check, and has changed nothing yet. */
export interface LaunchPlan
  extends Pick<Launch, 'runId' | 'run' | 'flow' | 'origin' | 'dir' | 'branch' | 'charterPath' | 'goal' | 'ownerKey'>,
    Pick<Launch, 'config' | 'fileConfig' | 'flowSettings' | 'goalSource' | 'charterFile' | 'configFile'>,
    Pick<Launch, 'flowAgents' | 'task'> {
  /** For display. */
  repository: string;
  owner: string;
  charter: Charter | null;
  flowCopy?: FlowCopy;
  resolved: ResolvedChains;
  env: Environment;
  notes: string[];
  /** On a pool's worker, what the lease has decided already. */
  leased?: Required<Pick<Launch, 'id' | 'lease' | 'deadline'>>;
  scheduled?: Launch['scheduled'];
  /** A schedule's copy, since an agent may have edited `.env` on an earlier night. */
  alertVariables?: Environment;
  /** A backlog's tasks. */
  list?: TaskList;
  /** A task ends when its backlog does. */
  deadline?: Launch['deadline'];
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
    const baseBranch = launch.task?.from ?? launch.scheduled?.base ?? (await baseNameAtLaunch(launch));
    const { base, notes } = await withOutsideGit(launch, plan.env, () => workspace.open());
    homeFolder('runs', launch.runId);
    writeLaunch(launch);
    if (plan.list) writeTasks(launch.runId, plan.list.tasks);
    if (plan.charter) launchWithCharter(launch, plan.charter);
    saveEnvironment(launch.runId, { ...plan.env, ...entryValues(plan.resolved.chains, plan.env) });
    await (launch.task ? Promise.resolve() : saveHarnessSettings(launch)).catch((error: unknown) => {
      removeEnvironment(launch.runId);
      throw error;
    });
    // A new worktree has a git folder only now.
    checkoutLock.take(launch);
    noteLaunch(launch, plan, { base, baseBranch }, cluster);
    if (plan.list) noteTasks(launch, plan.list);
    // A pool's runs send no alerts, and no user has edited its clones.
    if (launch.lease) return launch;
    if (!launch.task) startWatch(launch, plan.env, plan.alertVariables);
    workspace.report(lastEndedNumber(viewOf(launch)), notes);
    return launch;
  } finally {
    handOver();
  }
}

function launchOf(plan: LaunchPlan, cluster: LaunchCluster): Launch {
  const { runId, run, flow, origin, dir, branch, charterPath, goal, ownerKey, config, fileConfig, flowSettings } = plan;
  const startedAt = Date.now();
  const firstWaiting = plan.list && readView(runId)?.steering.find(({ n }) => n === null);
  return {
    ...{ runId, run, flow, origin, dir, branch, charterPath, goal, ownerKey, flowSettings },
    ...{ config: sealConfig(config), fileConfig: sealConfig(fileConfig) },
    ...(plan.leased ?? { id: newLaunchId(), deadline: plan.deadline ?? deadlineOf(config.stop, startedAt, startedAt) }),
    startedAt,
    goalSource: plan.goalSource,
    charterFile: plan.charterFile,
    configFile: plan.configFile,
    scheduled: plan.scheduled,
    task: plan.task,
    backlog: plan.list && { source: plan.list.source, steeringSince: firstWaiting?.at ?? startedAt },
    flowAgents: plan.flowAgents,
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
    ...(launch.task && { task: { id: launch.task.id, run: launch.task.run, runId: launch.task.runId } }),
  });
  if (plan.flowCopy) {
    note(launch, { type: 'flow_adopted', id: saveFirstCopy(launch, plan.flowCopy) });
    if (viewOf(launch).iterations.length === 0) forgetState(launch);
  }
  // A backlog's charter gives rules, and no goal.
  const charter = launch.charterPath && !launch.backlog && charterInForce(launch);
  if (charter) noteCharter(launch, charter, criteriaState(dir, charter));
}

function noteTasks(launch: Launch, { source, tasks }: TaskList): void {
  startShared(
    launch,
    observeAll(clearedBoard(0), loggedOutAt(launch.startedAt, launch.loggedOut), launch.config.limits),
  );
  const listed = tasks.map(({ id, title, after, issue, done }) => ({
    id,
    title: clip(title, 300),
    after,
    issue,
    ticked: done,
  }));
  note(launch, { type: 'tasks', source, tasks: listed });
}
