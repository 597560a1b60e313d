import type { JournalLine, LineOf } from '../../core/journal/events.ts';
import { taskDetail, taskTally } from '../../core/journal/facts/tasks.ts';
import type { RunView } from '../../core/journal/view.ts';
import { plural } from '../../core/text.ts';
import type { LogEntry } from './entries.ts';

/** A backlog's iteration is a task's arrival or failure, which the task's own entry tells. */
const TOLD_BY_TASK = new Set<JournalLine['type']>([
  'charter',
  'judged',
  'ruled',
  'recorded',
  'iteration_ended',
  'iteration_dropped',
]);

/** Returns a function that gives the entries for each of a backlog's lines in turn, or `null` for the usual ones. */
export function taskLog(): (line: JournalLine, view: RunView) => LogEntry[] | null {
  let last = new Map<string, LineOf<'task'>['progress']>();
  let blocked = 0;
  return (line, view) => {
    if (!view.backlog) return null;
    const newlyBlocked = view.backlog.counts.blocked - blocked;
    blocked = view.backlog.counts.blocked;
    if (line.type === 'tasks') {
      // Tasks that an earlier launch finished are not news when a line about their pull request repeats their state.
      last = new Map(view.tasks.map((task) => [task.id, { ...task }]));
      return [{ label: 'tasks', text: taskTally(view) ?? '' }];
    }
    if (line.type !== 'task') return TOLD_BY_TASK.has(line.type) ? [] : null;
    const entries = changes(line, last.get(line.id), view);
    last.set(line.id, line.progress);
    if (newlyBlocked > 0)
      entries.push({ label: 'blocked', text: `${plural(newlyBlocked, 'task')} after ${line.id}`, colour: 'yellow' });
    return entries;
  };
}

function changes(line: LineOf<'task'>, before: LineOf<'task'>['progress'] | undefined, view: RunView): LogEntry[] {
  const { id, index, progress } = line;
  const { state, stage, reason, run, needs, pullRequest } = progress;
  const task = view.tasks[index];
  const entries: LogEntry[] = [];
  const tell = (label: string, text: string, colour?: LogEntry['colour']): void =>
    void entries.push({ label, text: `${id}: ${text}`, colour });
  if (state !== before?.state && task) {
    if (state === 'running') tell('started', `its own steps are in "ouroboros logs ${run}"`, 'gray');
    if (state === 'queued')
      tell(reason ? 'sent back' : 'queued', reason ?? 'its run ended before it was done', 'yellow');
    if (state === 'failed') tell('failed', taskDetail(view, task), 'red');
    if (state === 'done') tell('done', `${taskDetail(view, task)} (${taskTally(view)})`, 'green');
  }
  if (stage === 'merge_queue' && before?.stage !== stage) tell('finished', 'it joins the merge queue');
  for (const { kind, text, command } of needs)
    if (!before?.needs.some((need) => need.kind === kind)) tell('needs you', `${text} ${command ?? ''}`, 'red');
  if (pullRequest?.url && before && before.pullRequest?.url !== pullRequest.url) tell('pr', pullRequest.url, 'cyan');
  return entries;
}
