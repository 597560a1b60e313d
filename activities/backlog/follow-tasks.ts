// Copies into the backlog's journal what its views and alerts need of its tasks' runs.

import { progressOf } from '../../core/backlog/progress.ts';
import { isWorking } from '../../core/backlog/queue.ts';
import type { RunView } from '../../core/journal/view.ts';
import { allBlocks } from '../../core/limits/choose.ts';
import { noteTask, readShared } from '../store/backlog.ts';
import { hasEnvironment } from '../store/environment.ts';
import { forgetJournal, note, readView, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';

export interface LiveTask {
  runId: string;
  run: RunView;
}

/** Returns the runs that are still live. `stopping`: the backlog has a reason to stop. */
export function followTasks(backlog: Launch, stopping: boolean): LiveTask[] {
  const live: LiveTask[] = [];
  for (const task of viewOf(backlog).tasks.filter(isWorking)) {
    const runId = task.runId ?? '';
    // In this order, because a run that closes notes its stop first.
    const [isOpen, run] = [hasEnvironment(runId), readView(runId)];
    if (!run || (!isOpen && !run.stopped)) {
      const reason = 'The files of its run were lost. Its branch is kept.';
      noteTask(backlog, task.id, { state: 'failed', stage: null, needs: [], reason, endedAt: Date.now() });
      continue;
    }
    // Its next launch must not begin before this one has removed its environment.
    if (run.stopped && isOpen) continue;
    noteTask(backlog, task.id, progressOf(task, run, stopping, Date.now()));
    if (run.stopped) forgetJournal(runId);
    else live.push({ runId, run });
  }
  noteBoard(backlog, live);
  noteStandstill(backlog, live);
  return live;
}

function noteBoard(backlog: Launch, live: LiveTask[]): void {
  const view = viewOf(backlog);
  const { board } = readShared({ runId: backlog.runId, launch: backlog.id });
  const readings = board.usage.filter(
    ({ account, window, at }) =>
      !view.usage.some((old) => old.account === account && old.window === window && old.at >= at),
  );
  if (readings.length > 0) note(backlog, { type: 'usage', readings });

  const blocks = allBlocks(board, backlog.config.limits).filter((block) => block.since >= view.refreshedAt);
  const times = (list: { retryAt: number }[]): string => list.map(({ retryAt }) => retryAt).join();
  if (times(blocks) === times(view.blocks)) return;
  const told = live.flatMap(({ run }) => run.blocks).filter(({ detail }) => detail);
  const detailed = blocks.map((block) => ({
    ...block,
    detail: told.find(({ account, since }) => account === block.account && since === block.since)?.detail,
  }));
  note(backlog, { type: 'blocks', blocks: detailed });
}

/** The backlog waits, or is paused, only when every running task is. */
function noteStandstill(backlog: Launch, live: LiveTask[]): void {
  const view = viewOf(backlog);
  if (view.backlog?.counts.running !== live.length) return;
  if (view.pause === 'asked' && live.every(({ run }) => run.pause === 'paused')) note(backlog, { type: 'paused' });
  const waits = live.flatMap(({ run }) => run.waiting ?? []).sort((one, other) => one.until - other.until);
  const [first] = waits;
  if (first && waits.length === live.length && view.waiting?.until !== first.until)
    note(backlog, { type: 'waiting', until: first.until, reason: first.reason });
}
