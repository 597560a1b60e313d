import { allSchedules, readScheduleState, type Schedule } from '../../../activities/store/schedule.ts';
import { editedFiles } from '../../../activities/store/schedule-files.ts';
import { type Night, OUTCOME_WORDS, wentWrong } from '../../../core/schedule/night.ts';
import { findMissed, formatDue, nextTime } from '../../../core/schedule/times.ts';
import { oneLine } from '../../../core/text.ts';
import { editedNote, hostDownNote } from '../../runs/schedules.ts';
import { isoMoment } from '../../terminal/clock.ts';
import { alignColumns } from '../../terminal/layout.ts';
import { type Span, say, sayJson, styled, warn } from '../../terminal/output.ts';

const HEADINGS = ['RUN', 'CHECKOUT', 'WHEN', 'NEXT', 'LAST'];

interface Listed {
  schedule: Schedule;
  next: number;
  /** Oldest first. */
  nights: Night[];
}

/** Reads only the disk, so it also shows the nights that no host was up to note. */
export function listSchedules({ json }: { json?: boolean }): void {
  const all = allSchedules().map((schedule) => listing(schedule, Date.now()));
  if (json) sayJson(all.map(scheduleJson));
  else if (all.length === 0) say('No schedules yet. Add one with "ouroboros schedule add 23:00 --until 07:30".');
  else printTable(all);
}

function printTable(all: Listed[]): void {
  for (const line of alignColumns([HEADINGS.map((heading) => styled('dim', heading)), ...all.map(row)])) say(...line);
  for (const { schedule, nights } of all) {
    const last = nights.at(-1);
    if (last?.reason) say(`\n"${schedule.run}" ${OUTCOME_WORDS[last.outcome]}. ${last.reason}`);
  }
  for (const note of [...all.map(({ schedule }) => editedNote(schedule)), hostDownNote()]) if (note) warn(note);
}

function listing(schedule: Schedule, now: number): Listed {
  const { id, when } = schedule;
  const { nights, next: stored } = readScheduleState(id);
  const next = stored ?? nextTime(when, now);
  const missed = findMissed(when, next, now);
  return missed ? { schedule, nights: [...nights, missed.night], next: missed.next } : { schedule, nights, next };
}

function row({ schedule: { run, origin, when }, next, nights }: Listed): Span[] {
  const last = nights.at(-1);
  const words = last ? `${formatDue(when, last.due)} ${OUTCOME_WORDS[last.outcome]}` : 'never';
  return [
    styled('bold', oneLine(run, 80)),
    oneLine(origin, 200),
    `${when.text}, ${when.zone}`,
    formatDue(when, next),
    last && wentWrong(last) ? styled('red', words) : words,
  ];
}

/** Scripts rely on these names: add to them, and change none. */
function scheduleJson({ schedule, next, nights }: Listed): object {
  const { id, run, origin, base, when } = schedule;
  const all = nights.map(({ due, outcome, reason }) => ({ due: isoMoment(due), outcome, reason: reason || null }));
  return {
    ...{ name: run, id, checkout: origin, base, when: when.text, cron: when.cron, zone: when.zone },
    ...{ next: isoMoment(next), last: all.at(-1) ?? null, nights: all, edited: editedFiles(schedule) },
  };
}
