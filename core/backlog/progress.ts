// What a task's own run means for the task.

import { runningJobs } from '../journal/facts/jobs.ts';
import { needsOf } from '../journal/facts/needs.ts';
import { mainReason } from '../journal/facts/progress.ts';
import { heldIterations, statusOf } from '../journal/select.ts';
import type { RunView } from '../journal/view.ts';
import { blockReasonSchema } from '../limits/board.ts';
import { oneLine, plural } from '../text.ts';
import type { TaskProgress, TaskStage, TaskView } from './state.ts';

const MAX_RESTARTS = 3;
export const STOPPED_BY_USER = 'You stopped it.';

/** The run's last word is an accepted "done", and no steering waits for an actor. */
export function isFinished(run: RunView): boolean {
  const last = run.iterations.at(-1);
  const isDone = last?.endedAt !== null && last?.ruled?.verdict === 'done_accepted' && !last.revertedByUser;
  return isDone && heldIterations(run).length === 0 && run.steering.every(({ n }) => n !== null);
}

export function spentBy(run: RunView): Pick<TaskProgress, 'iterations' | 'outputTokens' | 'costUsd'> {
  return { iterations: run.iterations.length, outputTokens: run.outputTokens, costUsd: run.costUsd };
}

/** The progress of a task whose run has been launched. `stopping`: the backlog has told its tasks to stop. */
export function progressOf(task: TaskView, run: RunView, stopping: boolean, now: number): Partial<TaskProgress> {
  if (run.stopped) return { ...spentBy(run), needs: [], jobs: [], ...endingOf(task, run, stopping, run.stopped) };
  // A block of an account holds for every task, so the backlog tells of it once.
  const isShared = (kind: string): boolean => kind !== 'failing' && blockReasonSchema.safeParse(kind).success;
  const needs = needsOf(run, statusOf(run, true), now).filter(({ kind }) => !isShared(kind));
  return { ...spentBy(run), stage: stageOf(run) ?? task.stage, needs, jobs: runningJobs(run).map(({ name }) => name) };
}

/** `null` in the short steps between turns and checks, which are not worth a line in the journal. */
function stageOf({ pause, waiting, turn, stage }: RunView): TaskStage | null {
  if (pause === 'paused') return 'paused';
  if (waiting) return 'waiting';
  return turn?.role ?? (stage?.name === 'checks' ? 'checks' : null);
}

function endingOf(
  task: TaskView,
  run: RunView,
  stopping: boolean,
  { at, reason }: NonNullable<RunView['stopped']>,
): Partial<TaskProgress> {
  // A task that was sent back still has its earlier "done", until a new iteration ends.
  if (isFinished(run) && run.iterations.at(-1)?.launch === run.launch) return { stage: 'merge_queue', endedAt: at };
  const failed = (why: string): Partial<TaskProgress> => ({ state: 'failed', stage: null, endedAt: at, reason: why });
  const last = run.iterations.at(-1);
  const said = oneLine((last && mainReason(last)) ?? '', 400);
  const worked = run.iterations.filter(({ launch }) => launch === run.launch).length;
  if (worked >= (run.stops.max_iterations ?? Infinity))
    return failed(`It was not done after ${plural(worked, 'iteration')}. ${said}`.trim());
  if (reason === 'max_stuck') return failed(`Its actor was stuck. ${said}`.trim());
  if (stopping) return { state: 'queued', stage: null };
  if (reason === 'user') return failed(STOPPED_BY_USER);
  if (task.restarts < MAX_RESTARTS) return { state: 'queued', stage: null, restarts: task.restarts + 1 };
  return failed(`Its run ended early ${MAX_RESTARTS + 1} times. "ouroboros status ${run.run}" says why.`);
}
