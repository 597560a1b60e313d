import { forgetJournal, readView } from '../../activities/store/journal.ts';
import type { RunView } from '../../core/journal/view.ts';
import type { TaskRun } from '../../core/report/tasks.ts';
import type { FoundRun } from '../runs/find.ts';

/** The runs of a backlog's tasks that are on this machine. */
export function readTaskRuns({ launch }: FoundRun, { tasks }: RunView): TaskRun[] {
  return (launch ? tasks : []).flatMap((task) => {
    const view = task.runId === null ? null : readView(task.runId);
    if (view) forgetJournal(task.runId ?? '');
    return view ? { task, view } : [];
  });
}

/** The view to count spending by: a backlog takes no turn of its own. */
export function withTaskTurns(view: RunView, runs: TaskRun[]): RunView {
  return { ...view, iterations: [...view.iterations, ...runs.flatMap((run) => run.view.iterations)] };
}
