import { setTimeout as sleep } from 'node:timers/promises';
import { planSchedule } from '../../../activities/launch/scheduled/plan-schedule.ts';
import { readLaunch } from '../../../activities/store/launch.ts';
import {
  amendScheduleState,
  readSchedule,
  readScheduleState,
  type Schedule,
  withScheduleLock,
  writeSchedule,
} from '../../../activities/store/schedule.ts';
import { editedFiles } from '../../../activities/store/schedule-files.ts';
import { UsageError } from '../../../core/errors.ts';
import type { Night } from '../../../core/schedule/night.ts';
import { commandLine } from '../../../core/shell.ts';
import { reviveHost, workerReady } from '../../../worker/host/ensure.ts';
import { triggerTemporalSchedule } from '../../../worker/schedules/temporal-schedule.ts';
import { findSchedule } from '../../runs/schedules.ts';
import { say, styled, warn } from '../../terminal/output.ts';
import { withClient } from './client.ts';

const POLL_MS = 100;

/** Goes the way that a night does, so it shows what a night would do. */
export async function runSchedule(name: string): Promise<void> {
  const found = findSchedule(name);
  const edited = editedFiles(found);
  const schedule = edited.length > 0 ? await withEdits(found) : found;
  const { id, run } = schedule;
  const cluster = await reviveHost(warn);
  const due = await withScheduleLock(id, () => {
    if (!readSchedule(id)) throw new UsageError(`The schedule "${run}" has just been removed.`);
    if (edited.length > 0) writeSchedule(schedule);
    const requested = Date.now();
    amendScheduleState(id, { requested });
    return requested;
  });
  if (edited.length > 0) say(`Took the edits to ${edited.join(' and ')}. Later launches use them too.`);
  await withClient(cluster, (client) => triggerTemporalSchedule(client, schedule));

  const { outcome, reason } = await outcomeOf(id, due);
  if (outcome === 'idle') return say(`"${run}" has nothing to do. ${reason}`);
  if (outcome !== 'started') throw new Error(`"${run}" was not started. ${reason}`);
  say(styled('bold', `Started "${run}"`), ` in ${readLaunch(id)?.dir}`);
  say(`You can close this terminal. Check on it with: ${commandLine('ouroboros', 'status', run)}`);
}

/** Reads the files again. The environment stays the one that was stored. */
async function withEdits({ when, cwd, goal, flags, env, base }: Schedule): Promise<Schedule> {
  const { schedule, plan } = await planSchedule({ when, cwd, goal: goal ?? undefined, flags, env, base });
  for (const note of plan.notes) warn(note);
  return schedule;
}

async function outcomeOf(id: string, due: number): Promise<Night> {
  for (; ; await sleep(POLL_MS)) {
    const { nights, requested } = readScheduleState(id);
    // A second request replaces one that still waits.
    const night = requested === null && nights.findLast((each) => each.due >= due);
    if (night) return night;
    if (requested === null) throw new Error('The request was dropped before the host took it.');
    await workerReady();
  }
}
