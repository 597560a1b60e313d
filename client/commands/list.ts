import { needLine } from '../../core/alerts/conditions.ts';
import { needsOf } from '../../core/journal/facts/needs.ts';
import { criteriaTally, iterationCount } from '../../core/journal/facts/progress.ts';
import { taskTally } from '../../core/journal/facts/tasks.ts';
import { formatSpan, oneLine } from '../../core/text.ts';
import { listRuns, type RunNow } from '../runs/find.ts';
import { warnOfSchedules } from '../runs/schedules.ts';
import { statusJson } from '../status/json.ts';
import { STATUS_COLOURS } from '../terminal/colours.ts';
import { alignColumns } from '../terminal/layout.ts';
import { type Span, say, sayJson, styled, warn } from '../terminal/output.ts';

const HEADINGS = ['RUN', 'OWNER', 'HOST', 'REPOSITORY', 'FLOW', 'STATE', 'LAST STEP', 'PROGRESS'];

export async function list(options: { json?: boolean }): Promise<void> {
  warnOfSchedules({ all: true });
  const runs = await Promise.all((await listRuns()).map(async (run) => ({ run, current: await run.read() })));
  const now = Date.now();
  if (options.json) {
    const all = [];
    // One at a time, since each runs git.
    for (const { run, current } of runs) all.push(await statusJson(run, current, now));
    return sayJson(all);
  }
  if (runs.length === 0) return say('No runs yet. Start one with "ouroboros run", or try "ouroboros demo".');
  const headings = HEADINGS.map((heading) => styled('dim', heading));
  for (const line of alignColumns([headings, ...runs.map(({ current }) => row(current, now))])) say(...line);
  // On stderr, so that stdout stays a line for each run.
  for (const { view, status } of runs.map(({ current }) => current).filter(({ view }) => !view.stopped)) {
    const need = needsOf(view, status, now).find(({ kind }) => kind !== 'interrupted');
    if (need) warn(`${oneLine(view.run, 80)}: ${oneLine(needLine(need), 1000)}`);
  }
}

function row({ view, status }: RunNow, now: number): Span[] {
  const needed = needsOf(view, status, now).some(({ kind }) => kind !== 'interrupted');
  return [
    styled('bold', oneLine(view.run, 80)),
    ...[view.owner, view.host, view.repository, view.flow].map((cell) => oneLine(cell, 40)),
    needed ? styled('red', `${status}, needs you`) : styled(STATUS_COLOURS[status], status),
    `${formatSpan(now - view.lastEventAt).split(' ')[0]} ago`,
    taskTally(view, status) ?? [iterationCount(view), criteriaTally(view)].filter(Boolean).join(', '),
  ];
}
