import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { AlertContext } from '../../core/alerts/message.ts';
import type { TaskView } from '../../core/backlog/state.ts';
import { reduce } from '../../core/journal/reduce.ts';
import { statusOf } from '../../core/journal/select.ts';
import type { Outage, RunView } from '../../core/journal/view.ts';
import { FILES } from '../process/turn-folder.ts';
import type { Watched } from '../store/alerts.ts';
import { readLines, readView } from '../store/journal.ts';
import { readLaunch, turnFolder } from '../store/launch.ts';

/** Whether a host is serving the run, and how long the watcher has been awake. */
export interface WatcherStatus {
  served: boolean;
  outage?: Outage;
  awakeMs: number;
}

/** The launch's state on disk, with the current settings. `null` if its files are gone. */
export function alertContextOf(watched: Watched, { served, outage, awakeMs }: WatcherStatus): AlertContext | null {
  const latest = readView(watched.runId);
  const view = latest?.launch === watched.id ? latest : earlierView(watched);
  const settings = readLaunch(watched.runId)?.config.report;
  if (!view || !settings) return null;
  const isQuiet = Date.now() - view.lastEventAt >= (settings.silent_after ?? Infinity) / 2;
  return {
    view: { ...view, outage },
    status: statusOf(view, served),
    settings,
    now: Date.now(),
    lastOutputAt: Math.max(lastOutputOf(watched.runId, view), ...(isQuiet ? view.tasks.flatMap(lastSignOf) : [])),
    awakeMs,
  };
}

function lastOutputOf(runId: string, { turn }: RunView): number {
  const file = turn && join(turnFolder({ runId }, turn.id), FILES.output);
  return (file && statSync(file, { throwIfNoEntry: false })?.mtimeMs) || 0;
}

/** A backlog's own journal is quiet while its tasks work or wait. */
function lastSignOf({ state, runId }: TaskView): number[] {
  const view = state === 'running' && runId !== null && readView(runId);
  if (!view) return [];
  return [view.pause === 'paused' ? Date.now() : view.lastEventAt, view.waiting?.until ?? 0, lastOutputOf(runId, view)];
}

/** The view at the end of a launch that a newer one has replaced. */
function earlierView({ runId, id }: Watched): RunView | null {
  let view: RunView | null = null;
  for (const line of readLines(runId, 0).lines) {
    if (line.type === 'launched' && view?.launch === id) break;
    view = reduce(view, line);
  }
  return view?.launch === id ? { ...view, stopped: view.stopped ?? { at: view.lastEventAt, reason: 'lost' } } : null;
}
