import { forgetJournal, readView } from '../../../activities/store/journal.ts';
import type { TaskView } from '../../../core/backlog/state.ts';
import { taskDetail, tasksByUrgency } from '../../../core/journal/facts/tasks.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { oneLine } from '../../../core/text.ts';
import type { Item, Tasks } from '../data.ts';
import { decidedOf } from './lists.ts';

const TASKS_READ = 200;

export function tasksOf(view: RunView): Tasks {
  const rows = tasksByUrgency(view).map((task) => {
    const { id, state, stage, startedAt, endedAt, n, issue, runId } = task;
    // Another machine's snapshot may hold anything.
    const links = [
      { label: `Issue ${issue?.number}`, url: issue?.url ?? '' },
      { label: `Pull request ${task.pullRequest?.number}`, url: task.pullRequest?.url ?? '' },
    ].filter(({ url }) => /^https?:\/\/\S+$/.test(url));
    const [title, detail] = [oneLine(task.title, 200), taskDetail(view, { ...task, pullRequest: null })];
    const needsYou = task.needs.length > 0;
    return { id, title, state, stage, detail, needsYou, startedAt, endedAt, n, links, started: runId !== null };
  });
  return { rows, counts: view.backlog?.counts ?? null };
}

/** Reads what the critics of the latest tasks have decided. A task's journal is read again only when the task has moved on. */
export function followDecisions(): (view: RunView) => Item[] {
  const known = new WeakMap<TaskView, Item[]>();
  const read = ({ id, runId }: TaskView): Item[] => {
    const view = runId === null ? null : readView(runId);
    if (view?.stopped) forgetJournal(runId ?? '');
    return view ? decidedOf(view).map((item) => ({ ...item, task: id })) : [];
  };
  return ({ tasks }) =>
    tasks
      .filter(({ startedAt }) => startedAt !== null)
      .sort((one, other) => (other.startedAt ?? 0) - (one.startedAt ?? 0))
      .slice(0, TASKS_READ)
      .flatMap((task) => {
        const items = known.get(task) ?? read(task);
        known.set(task, items);
        return items;
      });
}
