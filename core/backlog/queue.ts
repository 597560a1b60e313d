// Which task starts next, which is merged next, and when a backlog is over.

import { currentIteration } from '../journal/select.ts';
import type { RunView } from '../journal/view.ts';
import type { TaskView } from './state.ts';

/**
 * From this many send-backs on, the merge queue waits for the task. Otherwise a slow task that shares a file with
 * quick ones would find the branch moved every time.
 */
const SENT_BACK_TO_HOLD = 2;
export const MAX_SENT_BACK = 4;

/** Its own run is live, and takes one of the `tasks.parallel` slots. */
export function isWorking(task: TaskView): boolean {
  return task.state === 'running' && !isInMergeQueue(task);
}

/** It waits for a slot or for its merge, so it has no live run, and can still be kept off the backlog's branch. */
export function isIdle({ state, stage }: TaskView): boolean {
  return state === 'queued' || (state === 'running' && stage === 'merge_queue');
}

function isInMergeQueue({ state, stage }: TaskView): boolean {
  return state === 'running' && (stage === 'merge_queue' || stage === 'merging');
}

function holdsMergeQueue({ state, stage, sentBack }: TaskView): boolean {
  return state === 'running' && stage !== 'paused' && sentBack >= SENT_BACK_TO_HOLD;
}

/** The task to start now: one that was sent back, else the first in the list whose `after` tasks are all done. */
export function nextToStart({ tasks }: RunView, parallel: number): TaskView | undefined {
  if (tasks.filter(isWorking).length >= parallel) return undefined;
  // One at a time means in order: a list that names no dependencies expects each task to find the last one's work.
  if (parallel === 1 && tasks.some(isInMergeQueue)) return undefined;
  const queued = tasks.filter(({ state }) => state === 'queued');
  const isHeld = tasks.some(holdsMergeQueue);
  const mending = queued.find(({ sentBack }) => sentBack > 0 && !(isHeld && sentBack >= SENT_BACK_TO_HOLD));
  // With a long merge queue, a new task would start from a branch that is about to move far.
  if (mending || tasks.filter(isInMergeQueue).length > parallel) return mending;
  const done = new Set(tasks.flatMap(({ id, state }) => (state === 'done' ? id : [])));
  const isReady = ({ restarts, after }: TaskView): boolean => restarts > 0 || after.every((id) => done.has(id));
  return queued.find((task) => task.sentBack === 0 && isReady(task));
}

/** The task that the merge queue takes now: the one that it has begun or waits for, else the first to have finished. */
export function nextToMerge({ tasks }: RunView): TaskView | undefined {
  const waiting = tasks.filter(isInMergeQueue).sort((one, other) => (one.endedAt ?? 0) - (other.endedAt ?? 0));
  const first = waiting.find(({ stage }) => stage === 'merging') ?? waiting.find(holdsMergeQueue);
  return first ?? (tasks.some(holdsMergeQueue) ? undefined : waiting[0]);
}

/** A task that has failed, and has no record in the backlog's memory yet. */
export function unrecordedFailure({ tasks }: RunView): TaskView | undefined {
  return tasks.find(({ state, n }) => state === 'failed' && n === null);
}

/** No task is running, and the merge queue has nothing left to do. */
export function isAtRest(view: RunView): boolean {
  return view.backlog?.counts.running === 0 && !unrecordedFailure(view) && !currentIteration(view);
}
