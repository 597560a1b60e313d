import { hasArrived, noProgress, type TaskProgress } from '../backlog/state.ts';
import type { JournalLine, LineOf } from './events.ts';
import { addUsage } from './reduce-iteration.ts';
import { iterationOf } from './select.ts';
import type { ViewDraft } from './view.ts';

type TaskDraft = ViewDraft['tasks'][number];

/** The part of the reduction that follows a backlog's tasks. */
export function reduceBacklog(view: ViewDraft, line: JournalLine): void {
  if (line.type === 'tasks') list(view, line);
  const { backlog } = view;
  if (!backlog) return;
  switch (line.type) {
    case 'task':
      progress(view, line);
      break;
    case 'usage':
      for (const reading of line.readings) addUsage(view, reading);
      break;
    case 'control': {
      const { id, kind, at } = line;
      if (kind !== 'pause' && kind !== 'resume' && kind !== 'refresh') break;
      const others = backlog.controls.filter((known) => (known.kind === 'refresh') !== (kind === 'refresh'));
      backlog.controls = [...others, { id, kind, at }];
      break;
    }
    case 'undone':
      takeOut(view, line.iterations, 'You undid it.');
      break;
    case 'user_reverted':
      takeOut(view, [line.n], 'You reverted it.');
      break;
    case 'stopped':
      for (const task of view.tasks)
        if (task.state === 'running') change(view, task, { state: 'queued', stage: null, needs: [] });
      break;
  }
}

/** A task that has arrived stays done. Every other one gets another chance. */
function list(view: ViewDraft, { source, tasks }: LineOf<'tasks'>): void {
  const earlier = new Map(view.tasks.map((task) => [task.id, task]));
  const arrivals = new Map(view.backlog?.unlisted.map(({ id, n }) => [id, n]));
  for (const task of view.tasks) if (hasArrived(task) && task.n !== null) arrivals.set(task.id, task.n);
  const counts = { queued: 0, running: 0, done: 0, failed: 0, blocked: 0 };
  const fresh = noProgress();
  view.tasks = tasks.map((listed) => {
    const known = earlier.get(listed.id) ?? fresh;
    const n = arrivals.get(listed.id) ?? null;
    arrivals.delete(listed.id);
    const state = n !== null || listed.ticked ? 'done' : 'queued';
    counts[state]++;
    const endedAt = n === null ? null : known.endedAt;
    return { ...known, ...listed, state, n, endedAt, stage: null, reason: null, sentBack: 0, restarts: 0, needs: [] };
  });
  view.goal = { title: `The ${source.kind === 'file' ? 'tasks of' : 'issues labelled'} ${source.name}`, mission: '' };
  view.backlog = { source, counts, worked: 0, unlisted: [...arrivals].map(([id, n]) => ({ id, n })), controls: [] };
}

function progress(view: ViewDraft, { id, index, progress: next }: LineOf<'task'>): void {
  // The index spares a search of thousands of tasks for each line.
  const task = view.tasks[index]?.id === id ? view.tasks[index] : view.tasks.find((each) => each.id === id);
  if (!task || !view.backlog) return;
  const iteration = next.n === null ? undefined : iterationOf(view, next.n);
  if (iteration) Object.assign(iteration, { task: id });
  view.backlog.worked += next.iterations - task.iterations;
  view.outputTokens += next.outputTokens - task.outputTokens;
  if (next.costUsd !== null) view.costUsd = (view.costUsd ?? 0) + next.costUsd - (task.costUsd ?? 0);
  change(view, task, next);
}

function change(view: ViewDraft, task: TaskDraft, next: Partial<TaskProgress>): void {
  const before = task.state;
  Object.assign(task, next);
  if (!view.backlog || task.state === before) return;
  view.backlog.counts[before]--;
  view.backlog.counts[task.state]++;
  if (task.state === 'failed') blockFollowers(view, task.id);
}

function blockFollowers(view: ViewDraft, failed: string): void {
  const followers = new Map<string, TaskDraft[]>();
  for (const task of view.tasks)
    for (const id of task.state === 'queued' ? task.after : []) followers.set(id, [...(followers.get(id) ?? []), task]);
  const blocked = new Set(followers.get(failed));
  for (const task of blocked) {
    change(view, task, { state: 'blocked', reason: `It comes after ${failed}, which has failed.` });
    for (const follower of followers.get(task.id) ?? []) blocked.add(follower);
  }
}

function takeOut(view: ViewDraft, iterations: number[], reason: string): void {
  for (const task of view.tasks)
    if (hasArrived(task) && iterations.includes(task.n ?? 0)) change(view, task, { state: 'failed', reason });
  if (view.backlog) view.backlog.unlisted = view.backlog.unlisted.filter(({ n }) => !iterations.includes(n));
}
