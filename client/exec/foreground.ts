import type { Launch } from '../../activities/store/launch.ts';
import { iterationTally } from '../../core/journal/facts/progress.ts';
import { lastEndedNumber } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { isSpent } from '../../core/run/stop.ts';
import { follow } from '../logs/follow.ts';
import { sendControl } from '../runs/control.ts';
import { localRun } from '../runs/find.ts';
import { spentWords } from '../status/phrases.ts';
import { say } from '../terminal/output.ts';
import type { StopKeys } from './keys.ts';

/** Prints a loop's steps until it stops, and stops it at a key. */
export async function holdForeground(launch: Launch, keys: StopKeys): Promise<void> {
  say(`${keys.names} stops the loop. If you close this terminal, it goes on.\n`);
  const run = localRun(launch);
  const leaving = new AbortController();
  const followed = follow(run, { signal: leaving.signal });
  const stopped = keys.pressed.then(async () => {
    if ((await run.read()).view.stopped) return followed;
    await sendControl(run, { kind: 'stop_now' });
    return followed;
  });
  const view = await Promise.race([followed, stopped]).finally(() => leaving.abort());

  say(`\n${iterationTally(view)}; ${spentWords(view)}. ${whatNext(view)}`);
  if (view.stopped?.reason === 'lost') process.exitCode = 1;
}

function whatNext(view: RunView): string {
  if (view.userFlow?.returned?.done) return 'The flow is done, so the next run starts at round 1.';
  return isSpent(view.outputTokens, view.stops)
    ? 'The budget is spent, so the next run starts at round 1 with a full one.'
    : `The same command goes on from round ${lastEndedNumber(view) + 1}.`;
}
