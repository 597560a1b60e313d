import { setTimeout as sleep } from 'node:timers/promises';
import { charterInForce } from '../../activities/store/charter.ts';
import { viewOf } from '../../activities/store/journal.ts';
import type { Launch } from '../../activities/store/launch.ts';
import type { RunView } from '../../core/journal/view.ts';
import { warn } from '../terminal/output.ts';

const MAX_START_MS = 10_000;
const MAX_CHECKS_MS = 5000;
const POLL_MS = 50;

/** Gives a first baseline a few seconds, to say which criteria's checks pass before any work. `status` says it too. */
export async function warnIfAlreadyMet(launch: Launch): Promise<void> {
  if (viewOf(launch).iterations.some(({ launch: id }) => id !== launch.id)) return;
  if (!charterInForce(launch).criteria.some(({ check, ticked }) => check && !ticked)) return;
  const isOver = ({ baseline, stopped }: RunView): boolean => baseline.checks.length > 0 || stopped !== null;
  if (await until(launch, MAX_START_MS, (view) => view.stage?.name === 'checks' || isOver(view)))
    await until(launch, MAX_CHECKS_MS, isOver);
  for (const { kind, text } of viewOf(launch).notices) if (kind === 'already_met') warn(text);
}

async function until(launch: Launch, limitMs: number, holds: (view: RunView) => boolean): Promise<boolean> {
  for (let waited = 0; waited < limitMs && !holds(viewOf(launch)); waited += POLL_MS) await sleep(POLL_MS);
  return holds(viewOf(launch));
}
