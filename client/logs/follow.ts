import { setTimeout as sleep } from 'node:timers/promises';
import { needLine } from '../../core/alerts/conditions.ts';
import { outageNeeds } from '../../core/journal/facts/outage.ts';
import type { RunView } from '../../core/journal/view.ts';
import { commandLine } from '../../core/shell.ts';
import type { FoundRun } from '../runs/find.ts';
import type { LogEntry } from './entries.ts';
import { feedOf } from './feed.ts';
import { entryPrinter } from './print.ts';

const JOURNAL_POLL_MS = 150;
const SNAPSHOT_POLL_MS = 2000;

/**
 * Prints the current launch's entries as they come, and resolves once it has stopped or the signal is aborted.
 * It may be called before the launch has written a line. If the host goes down it says so, and waits for it.
 */
export async function follow(run: FoundRun, { signal }: { signal?: AbortSignal }): Promise<RunView> {
  const print = entryPrinter();
  const feed = feedOf(run, 'launch', print);
  let hostDown = false;
  for (let phase = await feed(); phase !== 'over' && !signal?.aborted; phase = await feed()) {
    if (phase === 'live') {
      const { view, status } = await run.read();
      if (status !== 'stopped' && hostDown !== (status === 'interrupted')) {
        hostDown = !hostDown;
        print(Date.now(), null, hostEntry(view, hostDown));
      }
    }
    await sleep(run.launch ? JOURNAL_POLL_MS : SNAPSHOT_POLL_MS, null, { signal }).catch(() => null);
  }
  return (await run.read()).view;
}

function hostEntry(view: RunView, down: boolean): LogEntry {
  if (!down) return { label: 'host', text: 'is back, and the run goes on', colour: 'green' };
  const resume = commandLine('ouroboros', 'resume', view.run);
  const text = view.outage
    ? outageNeeds(view, 'interrupted').map(needLine).join(' ')
    : `is not running, so the run is interrupted. To continue it: ${resume}`;
  return { label: 'host', text, colour: 'red' };
}
