import { readLines } from '../../activities/store/journal.ts';
import type { Launch } from '../../activities/store/launch.ts';
import { endedIterations } from '../../core/journal/facts/progress.ts';
import { STOP_WORDS } from '../../core/journal/facts/words.ts';
import { reduce } from '../../core/journal/reduce.ts';
import type { RunView } from '../../core/journal/view.ts';
import type { FoundRun } from '../runs/find.ts';
import { iterationEntry, logEntries } from './entries.ts';
import type { PrintEntry } from './print.ts';
import { taskLog } from './task-entries.ts';

/** Prints the entries since its last call, and returns the current launch's phase. */
export type Feed = () => Promise<'not_begun' | 'live' | 'over'>;

export function feedOf(run: FoundRun, scope: 'all' | 'launch', print: PrintEntry): Feed {
  return run.launch ? journalFeed(run.launch, scope, print) : snapshotFeed(run, print);
}

/** Reduces the journal itself, so that each line is described with the state at its time. */
function journalFeed(launch: Launch, scope: 'all' | 'launch', print: PrintEntry): Feed {
  const keys = new Set<string>();
  const taskEntries = taskLog();
  let offset = 0;
  let view: RunView | null = null;
  let phase: Awaited<ReturnType<Feed>> = 'not_begun';
  return async () => {
    const read = readLines(launch.runId, offset);
    offset = read.offset;
    for (const line of read.lines) {
      if (line.key && keys.has(line.key)) continue;
      if (line.key) keys.add(line.key);
      view = reduce(view, line);
      if (!view) continue;
      const own = view.launch === launch.id;
      if (own || phase !== 'not_begun') phase = own && !view.stopped ? 'live' : 'over';
      if (!own && scope === 'launch') continue;
      for (const entry of taskEntries(line, view) ?? logEntries(line, view))
        print(line.at, 'n' in line ? line.n : null, entry);
    }
    return phase;
  };
}

/** A snapshot has no events, so it gets a line for each iteration. */
function snapshotFeed(run: FoundRun, print: PrintEntry): Feed {
  let lastPrinted = 0;
  return async () => {
    const { view } = await run.read();
    for (const iteration of endedIterations(view).filter(({ n }) => n > lastPrinted)) {
      print(iteration.endedAt ?? iteration.startedAt, iteration.n, iterationEntry(iteration));
      lastPrinted = iteration.n;
    }
    if (!view.stopped) return 'live';
    print(view.stopped.at, null, { label: 'stopped', text: STOP_WORDS[view.stopped.reason], colour: 'cyan' });
    return 'over';
  };
}
