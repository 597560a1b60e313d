import type { LaunchPlan } from '../../activities/launch/prepare.ts';
import { readView } from '../../activities/store/journal.ts';
import { readLaunch } from '../../activities/store/launch.ts';
import type { Config } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import type { RunView } from '../../core/journal/view.ts';
import { oneLine, plural } from '../../core/text.ts';
import { type FoundRun, localRun } from '../runs/find.ts';
import { say } from '../terminal/output.ts';

/** Only a list of issues gets this far when it is empty. */
export function refuseEmptyList({ list }: LaunchPlan): void {
  if (list?.tasks.length !== 0) return;
  const which = list.passedOver?.length ? 'No other open issue' : 'No open issue';
  throw new UsageError(`${which} has the label "${oneLine(list.source.name, 200)}", so nothing was started.`);
}

/** For a plan with nothing to do: the run, if its last launch shows just that. Otherwise a launch must list the tasks anew. */
export function finishedBacklog({ runId, run }: LaunchPlan): FoundRun | null {
  const [launch, view] = [readLaunch(runId), readView(runId)];
  if (!launch || !view?.tasks.every(({ state }) => state === 'done')) return null;
  say(`Every task of "${run}" is done, so nothing was started.`);
  return localRun(launch);
}

export function tasksLine({ source, counts }: NonNullable<RunView['backlog']>, { tasks }: Config): string {
  const left = counts.queued + counts.running + counts.failed + counts.blocked;
  const from = source.kind === 'file' ? source.name : `the issues labelled ${source.name}`;
  const done = counts.done > 0 ? ` (${counts.done} more done)` : '';
  const each = tasks.max_iterations === null ? '' : `, at most ${plural(tasks.max_iterations, 'iteration')} each`;
  return `${left} to do from ${oneLine(from, 200)}${done}, ${tasks.parallel} at a time${each}`;
}
