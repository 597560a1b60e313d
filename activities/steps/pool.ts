import { hostname } from 'node:os';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { messageOf } from '../../core/errors.ts';
import { count } from '../../core/fields.ts';
import type { LeaseSteps } from '../../core/pool/lease.ts';
import { type PoolRequest, parseRequest } from '../../core/pool/request.ts';
import { redact } from '../../core/redact.ts';
import { runRefSchema } from '../../core/run/state.ts';
import { secretsIn } from '../../core/secrets/variables.ts';
import { oneLine } from '../../core/text.ts';
import { type LeaseAttempt, takeLease } from '../launch/pool-launch.ts';
import { closeAndPush, recordAndPush } from '../launch/pool-lease.ts';
import { isAllowed, type Terms } from '../pool/terms.ts';
import { hasEnvironment, ownEnvironment } from '../store/environment.ts';
import { forgetJournal, readView } from '../store/journal.ts';
import { type Launch, readLaunch } from '../store/launch.ts';
import { hostQueue } from '../store/machine-id.ts';
import { poolRunIdOf, workflowIdOf } from '../store/runs.ts';
import { concurrent, exclusive } from './activity.ts';
import { activities } from './index.ts';
import { closing } from './publish.ts';

const HEARTBEAT_MS = 1000;

/** Runs being leased. They have a launch on disk before their workflow knows of it. */
export const leasing = new Set<string>();

/** A worker's activities on the pool's queue. */
export function poolActivities(terms: Terms): Pick<LeaseSteps, 'claimRun'> {
  return { claimRun: (request, after) => grant(leaseAttemptOf(request, after, terms), terms) };
}

/** Its activities on its own queue, for runs it has leased. */
export const leasedActivities: typeof activities & Pick<LeaseSteps, 'keepLease'> = {
  ...activities,
  record: exclusive('record', recordAndPush),
  closeLaunch: concurrent('closeLaunch', closing(closeAndPush)),
  keepLease,
};

function leaseAttemptOf(payload: unknown, after: unknown, terms: Terms): LeaseAttempt {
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
  // Temporal allows one open workflow per id, and so one run per branch.
  if (workflowExecution?.workflowId !== workflowId || last === undefined)
    throw ApplicationFailure.nonRetryable('This workflow is not the run that it asks for.', 'Refused');
  if (!isAllowed(terms, request.repo)) throw retryableFailure(`it does not allow ${request.repo}.`);
  if (leasing.has(runId)) throw retryableFailure('it is still busy with an earlier lease request.');
  // If an attempt pushed and then died, the next needs a higher epoch.
  return { runId, request, epoch: last + attempt };
}

async function grant(attempt: LeaseAttempt, terms: Terms): ReturnType<LeaseSteps['claimRun']> {
  const context = Context.current();
  const { runId, epoch } = attempt;
  const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  leasing.add(runId);
  try {
    const { id } = await takeLease(attempt, terms, context.cancellationSignal);
    context.log.info('Lease taken', { run: runId, epoch });
    return { ref: { run: runId, launch: id }, placement: { queue: hostQueue(), epoch }, timeoutMs: terms.timeoutMs };
  } catch (error) {
    context.cancellationSignal.throwIfAborted();
    throw retryableFailure(oneLine(redact(messageOf(error), secretsIn(ownEnvironment())), 500));
  } finally {
    leasing.delete(runId);
    clearInterval(heartbeat);
  }
}

/** Temporal tries again, perhaps on another worker, and `status` shows the message meanwhile. */
function retryableFailure(reason: string): ApplicationFailure {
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

/** A cleanly stopped run stays leased until its last push is done and its workflow has the snapshot. */
function isHeld({ runId, id }: Launch): boolean {
  const view = readView(runId);
  return view?.launch === id && view.stopped?.reason !== 'lost';
}
