import { hostname } from 'node:os';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { messageOf } from '../../core/errors.ts';
import { count } from '../../core/fields.ts';
import type { LeaseSteps } from '../../core/pool/lease.ts';
import { type PoolRequest, parseRequest } from '../../core/pool/request.ts';
import { redact } from '../../core/redact.ts';
import { runRefSchema } from '../../core/run/state.ts';
import { oneLine } from '../../core/text.ts';
import { claimRun, type LeaseClaim } from '../launch/pool-launch.ts';
import { closeAndPush, recordAndPush } from '../launch/pool-lease.ts';
import { isAllowed, type Terms } from '../pool/terms.ts';
import { hasEnvironment, ownEnvironment } from '../store/environment.ts';
import { hostQueue } from '../store/home.ts';
import { forgetJournal, readView } from '../store/journal.ts';
import { type Launch, readLaunch } from '../store/launch.ts';
import { poolRunIdOf, workflowIdOf } from '../store/runs.ts';
import { concurrent, exclusive } from './activity.ts';
import { activities } from './index.ts';

const HEARTBEAT_MS = 1000;

/** The runs that are being claimed. They have a launch on disk before their workflow knows of it. */
export const claiming = new Set<string>();

/** What a worker does on the pool's queue. */
export function poolActivities(terms: Terms): Pick<LeaseSteps, 'claimRun'> {
  return { claimRun: (request, after) => grant(claimOf(request, after, terms), terms) };
}

/** What it does on its own queue, for the runs that it has claimed. */
export const leasedActivities: typeof activities & Pick<LeaseSteps, 'keepLease'> = {
  ...activities,
  record: exclusive('record', recordAndPush),
  closeLaunch: concurrent('closeLaunch', closeAndPush),
  keepLease,
};

function claimOf(payload: unknown, after: unknown, terms: Terms): LeaseClaim {
  const { attempt, workflowExecution } = Context.current().info;
  let request: PoolRequest;
  try {
    request = parseRequest(payload);
  } catch (error) {
    throw ApplicationFailure.nonRetryable(messageOf(error), 'Refused');
  }
  const runId = poolRunIdOf(request.repo, request.runName);
  const workflowId = workflowIdOf(runId);
  const last = count.safeParse(after).data;
  // Temporal admits one open workflow to an id, and so one run to a branch.
  if (workflowExecution?.workflowId !== workflowId || last === undefined)
    throw ApplicationFailure.nonRetryable('This workflow is not the run that it asks for.', 'Refused');
  if (!isAllowed(terms, request.repo)) throw passOn(`it does not allow ${request.repo}.`);
  if (claiming.has(runId)) throw passOn('it is still at an earlier claim.');
  // An attempt that pushed and then died must be outbid by the next.
  return { runId, request, epoch: last + attempt };
}

async function grant(claim: LeaseClaim, terms: Terms): ReturnType<LeaseSteps['claimRun']> {
  const context = Context.current();
  const { runId, epoch } = claim;
  const pulse = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  claiming.add(runId);
  try {
    const { id } = await claimRun(claim, terms, context.cancellationSignal);
    context.log.info('Lease taken', { run: runId, epoch });
    return { ref: { run: runId, launch: id }, placement: { queue: hostQueue(), epoch }, timeoutMs: terms.timeoutMs };
  } catch (error) {
    context.cancellationSignal.throwIfAborted();
    throw passOn(oneLine(redact(messageOf(error), ownEnvironment()), 500));
  } finally {
    claiming.delete(runId);
    clearInterval(pulse);
  }
}

/** Temporal tries again, perhaps on another worker, and `status` shows the message meanwhile. */
function passOn(reason: string): ApplicationFailure {
  return ApplicationFailure.retryable(`The worker on ${hostname()} did not take the run: ${reason}`, 'Declined');
}

async function keepLease(payload: unknown): Promise<void> {
  const context = Context.current();
  const { data: ref } = runRefSchema.safeParse(payload);
  const launch = ref ? readLaunch(ref.run) : null;
  if (!launch || launch.id !== ref?.launch || launch.workflowId !== context.info.workflowExecution?.workflowId) return;
  try {
    while (isHeld(launch)) {
      context.heartbeat();
      await context.sleep(HEARTBEAT_MS);
    }
  } finally {
    if (!hasEnvironment(launch.runId)) forgetJournal(launch.runId);
  }
}

/** A run that has stopped well is still held, until its last push is done and its workflow has the snapshot. */
function isHeld({ runId, id }: Launch): boolean {
  const view = readView(runId);
  return view?.launch === id && view.stopped?.reason !== 'lost';
}
