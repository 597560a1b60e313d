// `status` loads this, so it must not import the cron parser.
import { realpathSync } from 'node:fs';
import { sep } from 'node:path';
import { readLaunch } from '../../activities/store/launch.ts';
import { allSchedules, readScheduleState, type Schedule } from '../../activities/store/schedule.ts';
import { editedFiles } from '../../activities/store/schedule-files.ts';
import { UsageError } from '../../core/errors.ts';
import { MAX_LATE_MS, OUTCOME_WORDS } from '../../core/schedule/night.ts';
import { commandLine } from '../../core/shell.ts';
import { hostState } from '../../worker/host/state.ts';
import { formatMoment } from '../terminal/clock.ts';
import { warn } from '../terminal/output.ts';

/** The schedule of that name or id, preferring this checkout's. */
export function findSchedule(name: string): Schedule {
  const named = allSchedules().filter((schedule) => isNamed(schedule, name));
  const [only, ...others] = named.some(isHere) ? named.filter(isHere) : named;
  if (!only) throw new UsageError(`There is no schedule named "${name}". "ouroboros schedule list" shows them.`);
  if (others.length === 0) return only;
  const choices = named.map(({ id, origin }) => `  ${id}  in ${origin}`).join('\n');
  throw new UsageError(`Several checkouts have a schedule named "${name}". Name one by its id:\n${choices}`);
}

/**
 * For the commands that a user types in the morning, which would otherwise show an older launch as last night's.
 * It covers the named run's schedule, else this checkout's, or with `all` every one.
 */
export function warnOfSchedules({ name, all = false }: { name?: string; all?: boolean }): void {
  const schedules = allSchedules().filter((each) => all || (name === undefined ? isHere(each) : isNamed(each, name)));
  const notes = schedules.flatMap((schedule) => [lastNightNote(schedule, Date.now()), editedNote(schedule)]);
  for (const note of [...notes, schedules.length > 0 && hostDownNote()]) if (note) warn(note);
}

export function editedNote(schedule: Schedule): string | null {
  const edited = editedFiles(schedule);
  if (edited.length === 0) return null;
  const now = commandLine('ouroboros', 'schedule', 'run', schedule.run);
  return `The schedule "${schedule.run}" does not have your edits to ${edited.join(' and ')}. Add it again, or start it now: ${now}`;
}

export function hostDownNote(): string | null {
  return hostState().serving ? null : 'The host is down, so no schedule starts until "ouroboros up".';
}

function lastNightNote({ id, run }: Schedule, now: number): string | null {
  const { next, nights } = readScheduleState(id);
  const isUnnoted = next !== null && now - next > MAX_LATE_MS;
  const last = isUnnoted ? { due: next, at: next, outcome: 'missed' as const, reason: '' } : nights.at(-1);
  const launchedAt = readLaunch(id)?.startedAt;
  if (!last && !launchedAt && next !== null) return `"${run}" is scheduled for ${formatMoment(next, now)}.`;
  if (!last || (launchedAt ?? 0) > last.at || last.outcome === 'started') return null;
  const headline = `The scheduled launch of "${run}" at ${formatMoment(last.due, now)} ${OUTCOME_WORDS[last.outcome]}.`;
  return `${headline} ${last.reason}`.trim();
}

function isNamed({ id, run }: Schedule, name: string): boolean {
  return name === run || name === id;
}

function isHere({ origin }: Schedule): boolean {
  return `${realpathSync(process.cwd())}${sep}`.startsWith(`${origin}${sep}`);
}
