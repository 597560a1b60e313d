import * as z from 'zod/mini';
import type { TaskView } from '../backlog/state.ts';
import { taskTally } from '../journal/facts/tasks.ts';
import type { RunView } from '../journal/view.ts';
import { oneLine } from '../text.ts';
import { type Message, messageAbout } from './message.ts';

/** The iteration that recorded the last failure which was told, and when it was told. */
export const failuresCursorSchema = z.object({ n: z.number(), at: z.number() });
type Cursor = z.infer<typeof failuresCursorSchema>;

/** One cause can fail a thousand tasks in a row, so failures within this time share a message. */
const GAP_MS = 5 * 60_000;
const NAMED = 3;

/** The message for a backlog's tasks that have failed since the cursor, if one is due. */
export function newFailures(cursor: Cursor, view: RunView, now: number): { cursor: Cursor; messages: Message[] } {
  const failed = failedTasks(view).filter(({ n }) => n !== null && n > cursor.n);
  const [latest] = failed;
  if (!latest || (now - cursor.at < GAP_MS && !view.stopped)) return { cursor, messages: [] };
  const headline = failed.length === 1 ? `the task ${latest.id} failed` : `${failed.length} tasks failed`;
  const message = messageAbout(view, 'stuck', headline, [...failureLines(failed), taskTally(view)]);
  return { cursor: { n: latest.n ?? 0, at: now }, messages: [message] };
}

/** The latest first. One that the user undid is no news to them. */
export function failedTasks({ tasks, iterations }: RunView): TaskView[] {
  const undone = new Set(iterations.flatMap(({ n, revertedByUser }) => (revertedByUser ? n : [])));
  return tasks
    .filter(({ state, n }) => state === 'failed' && !undone.has(n ?? 0))
    .sort((a, b) => (b.n ?? 0) - (a.n ?? 0));
}

/** The branch comes before the reason, since a message may be cut short. */
export function failureLines(failed: TaskView[]): string[] {
  const lines = failed
    .slice(0, NAMED)
    .map(
      ({ id, branch, reason }) =>
        `${id} failed${branch ? `, on ${branch}` : ''}: ${oneLine(reason ?? '', failed.length > 1 ? 160 : 400)}`,
    );
  return failed.length > NAMED ? [...lines, `${failed.length - NAMED} more failed.`] : lines;
}
