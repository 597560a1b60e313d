import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  CancellationScope,
  condition,
  getExternalWorkflowHandle,
  isCancellation,
  sleep,
  startChild,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import * as z from 'zod/mini';
import type { Order } from '../core/backlog/orders.ts';
import { listOf } from '../core/fields.ts';
import { CONTROL_SIGNAL, type Control } from '../core/run/control.ts';
import { THREE_ROLES } from '../core/run/flow.ts';
import { searchValuesOf, startOptionsOf } from '../core/run/start-options.ts';
import type { RunInput } from '../core/run/state.ts';
import type { StopReason } from '../core/run/stop.ts';
import { type Run, reasonToStop, update } from './run/run.ts';
import { runLoop } from './run/run-loop.ts';
import { runStep } from './run/run-step.ts';

/** Neither grows with the list: the queue and every task's state are in the journal. */
const stateSchema = z.object({
  /** The workflows of the tasks that are live. */
  children: listOf(z.string()),
  /** The keys of the orders that were carried out, and have yet to take effect. */
  known: listOf(z.string()),
  status: z._default(z.string(), ''),
});
type Backlog = Run<z.infer<typeof stateSchema>>;

/** A list of tasks. Each is a child workflow with a worktree of its own, and a merge queue brings them together. */
export function backlog(input: RunInput<z.infer<typeof stateSchema>>): Promise<StopReason> {
  return runLoop(input, { stateSchema, open, serve, watch });
}

async function open(run: Backlog): Promise<void> {
  await runStep(run, 'openBacklog', {}, 'open the backlog');
}

async function serve(run: Backlog, isHistoryLong: () => boolean): Promise<void> {
  try {
    await Promise.race([dispatch(run, isHistoryLong), mergeForever(run)]);
  } catch (error) {
    // Closing the launch ends the tasks' runs on the disk, which one that waits on a timer would not notice.
    const message: Control = { id: uuid4(), kind: 'stop_now' };
    await CancellationScope.nonCancellable(() => Promise.all(run.state.memory.children.map((id) => send(id, message))));
    throw error;
  }
}

/** After a stop it goes on until the tasks have ended their iterations, and those that finished are merged. */
async function dispatch(run: Backlog, isHistoryLong: () => boolean): Promise<void> {
  while (!run.state.ended && (reasonToStop(run) || !isHistoryLong())) {
    const { known, status } = run.state.memory;
    const { orders, ended, ...rest } = await runStep(run, 'dispatchTasks', { known, status }, 'follow the tasks');
    update(run, { ended, memory: { ...rest, known } });
    const done: string[] = [];
    for (const order of orders) {
      if (!known.includes(order.key) && !(await carryOut(run, order))) break;
      done.push(order.key);
    }
    update(run, { memory: { ...rest, known: done } });
    run.unpublished = true;
  }
}

async function mergeForever(run: Backlog): Promise<never> {
  for (;;) {
    await runStep(run, 'mergeTask', {}, 'the merge queue');
    run.unpublished = true;
  }
}

async function watch(run: Backlog): Promise<never> {
  for (;;) {
    await condition(() => run.policy.ciWait !== null);
    await runStep(run, 'watchTaskPullRequests', {}, "watch the tasks' pull requests");
  }
}

/** `false` when it must be tried again. */
async function carryOut(run: Backlog, order: Order): Promise<boolean> {
  const { workflowId } = order;
  if (order.kind === 'signal') return send(workflowId, order.message).then(() => true);
  const { ref, snapshot, ownerKey } = order;
  const hasAttributes = workflowInfo()
    .typedSearchAttributes.getAll()
    .some(({ key }) => key.name === 'OuroborosState');
  try {
    await startChild(THREE_ROLES, {
      ...startOptionsOf({ ref, placement: run.placement }, snapshot, ownerKey),
      typedSearchAttributes: hasAttributes
        ? searchValuesOf(snapshot).map(({ name, value }) => ({ key: { name, type: 'KEYWORD' as const }, value }))
        : [],
      // The children must outlive this execution, which continues as new.
      parentClosePolicy: 'ABANDON',
      cancellationType: 'ABANDON',
    });
    return true;
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    // The task's last launch is over, though its workflow does not know it yet.
    await getExternalWorkflowHandle(workflowId).cancel().catch(unlessCancelled);
    await sleep('500 milliseconds', { summary: "the task's last workflow is closing" });
    return false;
  }
}

/** A task that has just ended needs no message. */
function send(workflowId: string, message: Control): Promise<void> {
  return getExternalWorkflowHandle(workflowId).signal(CONTROL_SIGNAL, message).catch(unlessCancelled);
}

function unlessCancelled(error: unknown): void {
  if (isCancellation(error)) throw error;
}
