// What is stored of a backlog beside its launch: the tasks in full, and what its tasks' runs share.

import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import type { BrokenCheck } from '../../core/backlog/charter.ts';
import { afterSharedTry, currentBoard } from '../../core/backlog/shared-board.ts';
import { type TaskProgress, taskProgressSchema } from '../../core/backlog/state.ts';
import { type Task, taskSchema } from '../../core/backlog/task.ts';
import { listOf, numberOrNull } from '../../core/fields.ts';
import type { TurnView } from '../../core/journal/view.ts';
import { type Board, boardSchema, clearedBoard } from '../../core/limits/board.ts';
import { redactFields } from '../../core/redact.ts';
import { knownSecrets } from './environment.ts';
import { loseRun } from './halt.ts';
import { note, readView, viewOf } from './journal.ts';
import { type Launch, runPath } from './launch.ts';
import { liveRuns } from './runs.ts';
import { readStored, writeStored } from './stored-file.ts';

const text = z.string();

const tasksSchema = z.object({ tasks: z.array(taskSchema) });

/** The launch's copy of the list. Only the next `run` takes an edit. */
export function writeTasks(runId: string, tasks: Task[]): void {
  writeStored(runPath(runId, 'tasks.json'), { tasks });
}

export function readTasks(runId: string): Task[] {
  const file = runPath(runId, 'tasks.json');
  const stored = readStored(file, tasksSchema, () => ({ text: null, effect: loseRun(runId, file) }));
  if (!stored) throw new Error(`The backlog's list of tasks is missing: ${file}`);
  return stored.tasks;
}

/** Journals a change to a task. One that changes nothing writes no line. */
export function noteTask(backlog: Launch, id: string, change: Partial<TaskProgress>): void {
  const { tasks } = viewOf(backlog);
  const index = tasks.findIndex((task) => task.id === id);
  const before = z.parse(taskProgressSchema, tasks[index]);
  const progress = { ...before, ...change };
  // `before` has been through the journal, which redacts.
  const isSame = (other: TaskProgress): boolean => isDeepStrictEqual(before, other);
  if (!isSame(progress) && !isSame(redactFields(progress, knownSecrets(backlog.runId))))
    note(backlog, { type: 'task', id, index, progress });
}

/** The runs of the backlog's tasks that have not been closed, of this launch or an earlier one. */
export function liveTasksOf({ runId }: Launch): Launch[] {
  return liveRuns().filter((launch) => launch.task?.runId === runId && readView(launch.runId)?.launch === launch.id);
}

const brokenSchema = z.object({
  launch: text,
  checks: listOf(z.object({ name: text, run: text, timeout: numberOrNull })),
});

/** The checks for which this launch's merge queue has sent a task back. */
export function brokenChecks(backlog: Launch, taskRunId: string): BrokenCheck[] {
  const stored = readStored(runPath(taskRunId, 'broken-checks.json'), brokenSchema);
  return stored?.launch === backlog.id ? stored.checks : [];
}

export function addBrokenChecks(backlog: Launch, taskRunId: string, more: BrokenCheck[]): void {
  const checks = [...new Map([...brokenChecks(backlog, taskRunId), ...more].map((each) => [each.run, each])).values()];
  writeStored(runPath(taskRunId, 'broken-checks.json'), { launch: backlog.id, checks });
}

const sharedSchema = z.object({ launch: text, board: boardSchema, costUsd: z.number(), tries: listOf(text) });
type Shared = z.infer<typeof sharedSchema>;

/** A backlog's launch, as its tasks' launches name it. */
interface BacklogRef {
  runId: string;
  launch: string;
}

/** A try is only ever told of again straight after a crash. */
const TRIES_KEPT = 500;

/** The limit board of a backlog's launch, and what its tasks have cost. A task's `refresh` clears the board too. */
export function readShared({ runId, launch }: BacklogRef, refreshedAt = 0): Shared {
  const stored = readStored(runPath(runId, 'shared.json'), sharedSchema);
  if (stored?.launch !== launch) return { launch, board: clearedBoard(0), costUsd: 0, tries: [] };
  const view = viewOf({ runId });
  return { ...stored, board: currentBoard(stored.board, Math.max(view.refreshedAt, refreshedAt), view.appliedAt) };
}

export function startShared({ runId, id: launch }: Launch, board: Board): void {
  writeStored(runPath(runId, 'shared.json'), { launch, board, costUsd: 0, tries: [] } satisfies Shared);
}

/** Adds a task's try that has ended. Only the host's one worker calls this, and it never waits, so it needs no lock. */
export function shareTry(launch: Launch, { id, startedAt, end }: TurnView): void {
  if (!launch.task || !end) return;
  const before = readShared(launch.task, viewOf(launch).refreshedAt);
  const key = `${launch.runId}/${id}`;
  const board = afterSharedTry(before.board, end.observation, startedAt, launch.config.limits);
  if (before.tries.includes(key) || (!end.costUsd && isDeepStrictEqual(board, before.board))) return;
  const [costUsd, tries] = [before.costUsd + (end.costUsd ?? 0), [...before.tries, key].slice(-TRIES_KEPT)];
  writeStored(runPath(launch.task.runId, 'shared.json'), { ...before, board, costUsd, tries } satisfies Shared);
}
