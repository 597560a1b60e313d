import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { lastEndedNumber } from '../../core/journal/select.ts';
import type { PoolRequest } from '../../core/pool/request.ts';
import { deadlineOf } from '../../core/run/deadline.ts';
import { THREE_ROLES } from '../../core/run/flow.ts';
import { proberFor, resolveCast } from '../agents/resolve-chains.ts';
import { cloneRun, LEASE_FILE, type LeaseRecord } from '../pool/clone.ts';
import { dropLease, type LeasedLaunch } from '../pool/lease.ts';
import { pushRun } from '../pool/push.ts';
import type { Terms } from '../pool/terms.ts';
import { launchWithCharter } from '../store/charter.ts';
import {
  type Environment,
  hasEnvironment,
  ownEnvironment,
  removeEnvironment,
  saveEnvironment,
} from '../store/environment.ts';
import { writeWhole } from '../store/files.ts';
import { homeFolder } from '../store/home.ts';
import { notice, viewOf } from '../store/journal.ts';
import { amendLaunch, readLaunch, runPath, writeLaunch } from '../store/launch.ts';
import { openBranch } from '../workspace/branch/open-branch.ts';
import { checkoutOf } from '../workspace/checkout-of.ts';
import { commitOwn } from '../workspace/commit.ts';
import { exclusively } from '../workspace/exclusive.ts';
import { noteLaunch } from './prepare.ts';
import { insideRepository, readCharter, readConfig } from './user-files.ts';

export interface LeaseClaim {
  runId: string;
  workflowId: string;
  epoch: number;
  request: PoolRequest;
}

/** Makes the run this worker's: a new clone, a launch, and last the pushed commit that shuts out any earlier owner. */
export async function claimRun(claim: LeaseClaim, terms: Terms, signal: AbortSignal): Promise<LeasedLaunch> {
  const { runId } = claim;
  const old = readLaunch(runId);
  if (old && hasEnvironment(runId)) await dropLease(old);
  return exclusively(runId, async () => {
    // They are of the old clone. The transcripts stay.
    for (const stale of ['git', 'launch.json']) rmSync(runPath(runId, stale), { recursive: true, force: true });
    homeFolder('runs', runId);
    const { launch, earlier } = await prepare(claim, terms, signal);
    try {
      await open(launch, claim.request, terms, earlier);
      signal.throwIfAborted();
      if (!(await pushRun(launch))) throw new Error("The run's branch moved while it was being cloned.");
    } catch (error) {
      removeEnvironment(runId);
      throw error;
    }
    amendLaunch(launch, { lease: { ...launch.lease, since: Date.now() } });
    return launch;
  });
}

/** Every command and path of the launch comes from the clone. */
async function prepare(
  { runId, workflowId, epoch, request }: LeaseClaim,
  terms: Terms,
  signal: AbortSignal,
): Promise<{ launch: LeasedLaunch; earlier: LeaseRecord | null }> {
  const { repo, runName: run, launchedAt, ownerKey } = request;
  const { dir, branch, earlier } = await cloneRun(runId, request, signal);
  // This claim was held up for so long that the workflow has made another.
  if (earlier && earlier.epoch >= epoch) throw new Error(`The branch already has lease ${earlier.epoch}.`);
  const { config: fileConfig } = readConfig(dir);
  const config = { ...terms.withFlags(fileConfig, request.flags), run };
  const charterPath = insideRepository(dir, config.goal);
  const prober = proberFor({ ...agentEnvironment(), PWD: dir }, config.limits.billing);
  const { chains, loggedOut } = await resolveCast(config, prober);
  const startedAt = Date.now();
  const launch: LeasedLaunch = {
    version: 1,
    id: `${request.launch}-${epoch}`,
    ...{ runId, run, workflowId, dir, branch, charterPath, config, fileConfig, chains, loggedOut, ownerKey, startedAt },
    flow: THREE_ROLES,
    cluster: terms.cluster.address,
    origin: dir,
    setupDue: true,
    goal: null,
    // "07:30" in the config would mean another moment to a worker in another zone.
    deadline: earlier ? earlier.deadline : deadlineOf(config.stop, launchedAt, launchedAt),
    lease: { launch: request.launch, epoch, repo, since: startedAt, steerable: terms.steerable },
  };
  return { launch, earlier };
}

async function open(
  launch: LeasedLaunch,
  { launchedAt, flags, owner }: PoolRequest,
  { cluster }: Terms,
  earlier: LeaseRecord | null,
): Promise<void> {
  const { runId, run, dir, lease, deadline } = launch;
  const { epoch } = lease;
  const host = hostname();
  launchWithCharter(launch, readCharter(dir, launch.charterPath ?? ''));
  const { base } = await openBranch(checkoutOf(launch));
  writeLaunch(launch);
  saveEnvironment(runId, agentEnvironment());
  noteLaunch(launch, { repository: lease.repo, owner, base, pushed: true, cluster });

  const iteration = lastEndedNumber(viewOf(launch));
  if (earlier) {
    const text = `${host} took the run over from ${earlier.host}, after iteration ${iteration}, with lease ${epoch}.`;
    notice(launch, iteration, { kind: 'moved', text });
  }
  const record: LeaseRecord = { version: 1, launch: lease.launch, launchedAt, epoch, host, flags, deadline };
  writeWhole(join(dir, LEASE_FILE), `${JSON.stringify(record, null, 2)}\n`);
  const subject = `Take lease ${epoch} of the run ${run}`;
  if (!(await commitOwn(checkoutOf(launch), { iteration, step: 'lease', subject, paths: [LEASE_FILE] })))
    throw new Error(`${LEASE_FILE} could not be committed.`);
}

/** The worker's own, less its keys to the cluster. */
function agentEnvironment(): Environment {
  return Object.fromEntries(Object.entries(ownEnvironment()).filter(([name]) => !name.startsWith('TEMPORAL_')));
}
