import type { TaskState, TaskView } from '../../core/backlog/state.ts';
import {
  STRANGERS_TITLES,
  taskCount,
  taskLine,
  tasksByUrgency,
  titleBesideId,
} from '../../core/journal/facts/tasks.ts';
import type { RunStatus } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { commandLine } from '../../core/shell.ts';
import { oneLine } from '../../core/text.ts';
import { TASK_COLOURS } from '../terminal/colours.ts';
import { wrap } from '../terminal/layout.ts';
import { type Span, styled } from '../terminal/output.ts';

/** Up to this many tasks are all shown, in the order of the list. */
const ALL_SHOWN = 30;
const SHOWN_OF_MANY: Record<TaskState, number> = { running: 16, failed: 6, blocked: 2, queued: 3, done: 3 };
const ID_WIDTH = 32;
const STATE_WIDTH = 9;

/** A row for each task, or for those that matter most. Empty for a run that is no backlog. */
export function taskLines(view: RunView, status: RunStatus, now: number, width: number): Span[][] {
  if (!view.backlog) return [];
  const shown = shownTasks(view);
  const idWidth = Math.min(ID_WIDTH, Math.max(0, ...shown.map(({ id }) => id.length)));
  const more = taskCount(view) - shown.length;
  const example = shown.find(({ run }) => run)?.run;
  const notes = [
    more > 0 && `and ${more} more, which "${commandLine('ouroboros', 'report', view.run, '--all')}" lists`,
    view.backlog.source.kind === 'issues' && STRANGERS_TITLES,
    example && `To open a task: ${commandLine('ouroboros', 'status', example)}`,
  ];
  return [
    ...shown.flatMap((task) => {
      const { state: label, detail, span } = taskLine(view, status, task, now);
      const words = [titleBesideId(task), detail].filter(Boolean).join(' — ');
      const id = oneLine(task.id, 80).padEnd(words || span ? idWidth : 0);
      const rest = [words && `  ${words}`, span && styled('dim', `${words ? ' ' : '  '}(${span})`)];
      const state = styled(TASK_COLOURS[task.state], label.padEnd(STATE_WIDTH));
      const lines = wrap([styled('bold', id), ...rest], width - STATE_WIDTH);
      return lines.map((line, at) => [at === 0 ? state : ' '.repeat(STATE_WIDTH), ...line]);
    }),
    ...notes.flatMap((note) => (note ? wrap([styled('dim', note)], width) : [])),
  ];
}

function shownTasks(view: RunView): readonly TaskView[] {
  if (taskCount(view) <= ALL_SHOWN) return view.tasks;
  const room = { ...SHOWN_OF_MANY };
  return tasksByUrgency(view).filter(({ state }) => room[state]-- > 0);
}
