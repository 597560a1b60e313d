import { forgetJournal, readView } from '../../../activities/store/journal.ts';
import type { TaskView } from '../../../core/backlog/state.ts';
import { ciWords } from '../../../core/journal/facts/pull-request.ts';
import { taskLine, tasksByUrgency } from '../../../core/journal/facts/tasks.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { oneLine } from '../../../core/text.ts';
import type { RunNow } from '../../runs/find.ts';
import type { Item, TaskRow, Tasks } from '../data.ts';
import { decidedOf } from './lists.ts';

const TASKS_READ = 200;

export function tasksOf({ view, status }: RunNow, at: number): Tasks {
  const rows = tasksByUrgency(view).map((task) => {
    const { id, state, stage, startedAt, endedAt, n, runId } = task;
    const [title, links] = [oneLine(task.title, 200), linksOf(view, task)];
    const { detail } = taskLine(view, status, { ...task, pullRequest: null }, at);
    const needsYou = task.needs.length > 0;
    return { id, title, state, stage, detail, needsYou, startedAt, endedAt, n, links, started: runId !== null };
  });
  return { rows, counts: view.backlog?.counts ?? null };
}

function linksOf(view: RunView, { issue, pullRequest: pull }: TaskView): TaskRow['links'] {
  // Another machine's snapshot may hold anything.
  const web = (url: string | null): string | null => url?.match(/^https?:\/\/\S+$/)?.[0] ?? null;
  const links = issue ? [{ label: `Issue ${issue.number}`, url: web(issue.url), words: '' }] : [];
  if (!pull?.url) return pull?.problem ? [...links, { label: 'No pull request yet', url: null, words: '' }] : links;
  const ci = pull.state === 'open' ? ciWords({ ...view, pullRequest: pull }) : '';
  const words = oneLine(`is ${pull.state}${pull.problem ? ', and may be out of date' : ''}${ci}`, 300);
  return [...links, { label: `Pull request ${pull.number}`, url: web(pull.url), words }];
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
