import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { lastEndedNumber } from '../../core/journal/select.ts';
import type { PoolRequest } from '../../core/pool/request.ts';
import { deadlineOf } from '../../core/run/deadline.ts';
import { THREE_ROLES } from '../../core/run/flow.ts';
import { FORMAT_VERSION } from '../../core/stored.ts';
import { proberFor, resolveChains } from '../agents/resolve-chains.ts';
import { cloneRun, LEASE_FILE, type LeaseRecord } from '../pool/clone.ts';
import { pushRun } from '../pool/push.ts';
import { keptClones, retireClone } from '../pool/retire-clone.ts';
import type { Terms } from '../pool/terms.ts';
import { type Environment, hasEnvironment, ownEnvironment, removeEnvironment } from '../store/environment.ts';
import { writeWhole } from '../store/files.ts';
import { homeFolder } from '../store/home.ts';
import { notice, viewOf } from '../store/journal.ts';
import { amendLaunch, isLeased, type LeasedLaunch, readLaunch, runPath } from '../store/launch.ts';
import { commitOwn } from '../workspace/commit.ts';
import { exclusively } from '../workspace/locks.ts';
import { Workspace } from '../workspace/workspace.ts';
import { requireSandbox } from './check-sandbox.ts';
import { withRunFlags } from './flags.ts';
import { dropLease, noteKeptClone, pushStoppedRun } from './pool-lease.ts';
import { type LaunchPlan, prepareLaunch } from './prepare.ts';
import { insideRepository, readCharter, readConfig } from './user-files.ts';

export interface LeaseAttempt {
  runId: string;

  epoch: number;
  request: PoolRequest;
}

/** Leases the run: clones, launches, and finally pushes the commit that fences off earlier owners. */
export async function takeLease(attempt: LeaseAttempt, terms: Terms, signal: AbortSignal): Promise<LeasedLaunch> {
  const { runId } = attempt;
  homeFolder('runs', runId);
  const old = readLaunch(runId);
  if (old && hasEnvironment(runId)) await dropLease(old);
  // So that this launch goes on from there. If the push fails again, the clone is kept.
  if (isLeased(old)) await pushStoppedRun(old).catch(() => {});
  return exclusively(runId, async () => {
    if (isLeased(old)) await retireClone(old.dir, old.id);
    // These belong to the old clone. The transcripts stay.
    for (const stale of ['git', 'launch.json']) rmSync(runPath(runId, stale), { recursive: true, force: true });

    const { plan, earlier } = await planLease(attempt, terms, signal);
    try {
      const launch = (await prepareLaunch(plan, { ...terms.cluster, embedded: false })) as LeasedLaunch;
      await commitLease(launch, attempt.request, earlier);
      signal.throwIfAborted();
      if (!(await pushRun(launch))) throw new Error("The run's branch moved while it was being cloned.");
      amendLaunch(launch, { lease: { ...launch.lease, since: Date.now() } });
      return launch;
    } catch (error) {
      removeEnvironment(runId);
      throw error;
    }
  });
}

/** Every command and path of the launch comes from the clone. */
async function planLease(
  { runId, epoch, request }: LeaseAttempt,
  terms: Terms,
  signal: AbortSignal,
): Promise<{ plan: LaunchPlan; earlier: LeaseRecord | null }> {
  const { repo, runName: run, launchedAt, owner, ownerKey } = request;
  const { dir, branch, earlier } = await cloneRun(runId, request, (clone) => readConfig(clone).config.goal, signal);
  // This attempt took so long that the workflow started another.
  if (earlier && earlier.epoch >= epoch) throw new Error(`The branch already has lease ${earlier.epoch}.`);
  const { config: fileConfig } = readConfig(dir);
  const config = { ...withRunFlags(fileConfig, request.flags), run };
  // A repository's config may not act on a forge with the worker's login.
  config.git.pull_request = false;
  const charterPath = insideRepository(dir, config.goal);
  const env = agentEnvironment();
  await requireSandbox(config, dir, env);
  const resolved = await resolveChains(config, proberFor({ ...env, PWD: dir }, config.limits.billing));
  const plan: LaunchPlan = {
    ...{ runId, run, flow: THREE_ROLES, origin: dir, dir, branch, charterPath, goal: null, config, fileConfig },
    ...{ repository: repo, owner, ownerKey, charter: readCharter(dir, charterPath), resolved, env, notes: [] },
    leased: {
      id: `${request.launch}-${epoch}`,
      // "07:30" in the config would mean another moment to a worker in another zone.
      deadline: earlier ? earlier.deadline : deadlineOf(config.stop, launchedAt, launchedAt),
      lease: { launch: request.launch, epoch, repo, since: Date.now(), steerable: terms.steerable },
    },
  };
  return { plan, earlier };
}

async function commitLease(
  launch: LeasedLaunch,
  { launchedAt, flags }: PoolRequest,
  earlier: LeaseRecord | null,
): Promise<void> {
  const { run, dir, lease, deadline } = launch;
  const { epoch } = lease;
  const host = hostname();
  const iteration = lastEndedNumber(viewOf(launch));
  if (earlier) {
    const text = `${host} took the run over from ${earlier.host}, after iteration ${iteration}, with lease ${epoch}.`;
    notice(launch, iteration, { kind: 'moved', text });
  }
  for (const kept of keptClones(dir)) noteKeptClone(launch, kept);
  const record = { version: FORMAT_VERSION, launch: lease.launch, launchedAt, epoch, host, flags, deadline };
  writeWhole(join(dir, LEASE_FILE), `${JSON.stringify(record, null, 2)}\n`);
  const subject = `Take lease ${epoch} of the run ${run}`;
  if (!(await commitOwn(new Workspace(launch).checkout, { iteration, step: 'lease', subject, paths: [LEASE_FILE] })))
    throw new Error(`${LEASE_FILE} could not be committed.`);
}

/** The worker's environment, without its cluster credentials. */
function agentEnvironment(): Environment {
  return Object.fromEntries(Object.entries(ownEnvironment()).filter(([name]) => !name.startsWith('TEMPORAL_')));
}
