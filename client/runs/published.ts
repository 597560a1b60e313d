import type { Client } from '@temporalio/client';
import { defaultPayloadConverter, type Payload } from '@temporalio/common';
import * as z from 'zod';
import { statusOf } from '../../core/journal/select.ts';
import { type RunView, runViewSchema } from '../../core/journal/view.ts';
import { compacted } from '../../core/run/memo.ts';
import { stopReasonSchema } from '../../core/run/stop.ts';
import type { RunNow } from './find.ts';

type Description = Awaited<ReturnType<Client['workflowService']['describeWorkflowExecution']>>;
type Pending = Description['pendingActivities'][number];
export type Execution = NonNullable<Description['workflowExecutionInfo']>;

const memoSchema = z.object({
  launch: z.string(),
  snapshot: runViewSchema,
  ownerKey: z.string().optional(),
  stopReason: z.optional(stopReasonSchema),
});
export type Memo = z.infer<typeof memoSchema>;

const RUNNING = 1;
const FAILED = 3;
const TIMED_OUT = 7;
const SCHEDULED = 1;
const WORKFLOW_TASKS = 1;
/** A worker that is up takes a task well within this. It also allows for clocks that differ. */
const UNTAKEN_MS = 10_000;
/** A poll lasts a minute, and the server notes only when it began. */
const POLLED_WITHIN_MS = 90_000;

/** `null` unless it is a run's. It is decoded here, because the SDK's listing would throw at the first bad payload. */
export function memoOf({ memo }: Execution): Memo | null {
  try {
    const decode = ([key, payload]: [string, Payload]): unknown[] => [
      key,
      defaultPayloadConverter.fromPayload(payload),
    ];
    return memoSchema.parse(compacted(Object.fromEntries(Object.entries(memo?.fields ?? {}).map(decode))));
  } catch {
    return null;
  }
}

export function isOpen({ status }: Execution): boolean {
  return status === RUNNING;
}

/** A terminated workflow never published its stop. */
export function closedRun({ status, closeTime }: Execution, { snapshot, stopReason }: Memo): RunNow {
  const reason = stopReason ?? (status === FAILED || status === TIMED_OUT ? 'lost' : 'user');
  const stopped = snapshot.stopped ?? { at: momentOf(closeTime), reason };
  return { view: { ...withoutActivity(snapshot), pause: null, stopping: false, stopped }, status: 'stopped' };
}

/** The snapshot, with what only the cluster knows: whether the run has a worker. */
export async function openRun(client: Client, description: Description, { snapshot }: Memo): Promise<RunNow> {
  const pendingLease = description.pendingActivities.find(({ activityType }) => activityType?.name === 'claimRun');
  if (pendingLease || snapshot.host === '')
    return {
      view: { ...withoutActivity(snapshot), fault: pendingLease ? leaseFailure(pendingLease) : null },
      status: 'waiting',
    };
  return { view: snapshot, status: statusOf(snapshot, await isServed(client, description)) };
}

export async function isPolled(client: Client, name: string): Promise<boolean> {
  const request = { namespace: client.options.namespace, taskQueue: { name }, taskQueueType: WORKFLOW_TASKS };
  const { pollers } = await client.workflowService.describeTaskQueue(request);
  return pollers.some(({ lastAccessTime }) => Date.now() - momentOf(lastAccessTime) < POLLED_WITHIN_MS);
}

async function isServed(client: Client, description: Description): Promise<boolean> {
  const { pendingActivities, pendingWorkflowTask: task, workflowExecutionInfo: execution } = description;
  const isOld = (time: Execution['startTime']): boolean => Date.now() - momentOf(time) > UNTAKEN_MS;
  const isUntaken = ({ state, lastFailure, scheduledTime }: Pending): boolean =>
    state === SCHEDULED && (Boolean(lastFailure?.timeoutFailureInfo) || isOld(scheduledTime));
  if (pendingActivities.some(isUntaken) || (task?.state === SCHEDULED && isOld(task.scheduledTime))) return false;
  // A run asleep on a timer has no tasks, so its worker's polls are the only sign of life.
  return pendingActivities.length > 0 || !isOld(execution?.startTime) || isPolled(client, execution?.taskQueue ?? '');
}

function leaseFailure({ lastFailure, lastAttemptCompleteTime, attempt }: Pending): RunView['fault'] {
  if (!lastFailure?.message) return null;
  const since = momentOf(lastAttemptCompleteTime) || Date.now();
  return { step: 'claimRun', message: lastFailure.message, since, count: (attempt ?? 1) - 1 };
}

function withoutActivity(view: RunView): RunView {
  return { ...view, stage: null, turn: null, waiting: null, fault: null };
}

function momentOf(time: Execution['startTime']): number {
  return Number(time?.seconds ?? 0) * 1000;
}
