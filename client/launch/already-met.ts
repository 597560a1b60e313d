import { setTimeout as sleep } from 'node:timers/promises';
import { charterInForce } from '../../activities/store/charter.ts';
import { viewOf } from '../../activities/store/journal.ts';
import type { Launch } from '../../activities/store/launch.ts';
import { warn } from '../terminal/output.ts';

const MAX_WAIT_MS = 5000;
const POLL_MS = 50;

/** Gives a first baseline a few seconds, to say which criteria's checks pass before any work. `status` says it too. */
export async function warnIfAlreadyMet(launch: Launch): Promise<void> {
  if (viewOf(launch).iterations.some(({ launch: id }) => id !== launch.id)) return;
  if (!charterInForce(launch).criteria.some(({ check, ticked }) => check && !ticked)) return;
  for (let waited = 0; waited < MAX_WAIT_MS; waited += POLL_MS) {
    const { baseline, stopped } = viewOf(launch);
    if (baseline.checks.length > 0 || stopped) break;
    await sleep(POLL_MS);
  }
  for (const { kind, text } of viewOf(launch).notices) if (kind === 'already_met') warn(text);
}
