import { CronExpressionParser } from 'cron-parser';
import { DateTime } from 'luxon';
import { MAX_LATE_MS, type Night, type When } from './night.ts';

const MAX_COUNTED = 100;

/**
 * The first time after `after`. The fields are matched against the wall clock, so a time that an autumn night has
 * twice comes once. One that a spring night lacks is moved on by the jump, from 02:30 to 03:30.
 */
export function nextTime({ cron, zone }: When, after: number): number {
  const times = CronExpressionParser.parse(cron, { tz: 'UTC', currentDate: wallClock(after, zone) });
  for (;;) {
    const local = DateTime.fromJSDate(times.next().toDate(), { zone: 'utc' }).setZone(zone, { keepLocalTime: true });
    const at = Math.min(...local.getPossibleOffsets().map((each) => each.toMillis()));
    if (at > after) return at;
  }
}

/** The night that can no longer be run, if `next` is one, and the time that follows it. Several in a row make one. */
export function findMissed(when: When, next: number, now: number): { night: Night; next: number } | null {
  const tooLate = now - MAX_LATE_MS;
  if (next >= tooLate) return null;
  let later = 0;
  for (let at = nextTime(when, next); at < tooLate && later <= MAX_COUNTED; at = nextTime(when, at)) later++;
  const count = later > MAX_COUNTED ? `over ${MAX_COUNTED}` : later;
  const others = later === 0 ? '' : later === 1 ? ' So was the next.' : ` So were the ${count} after it.`;
  const reason = `${others} For over two hours the machine was asleep or off, or the host was down.`.trim();
  return { night: { due: next, at: now, outcome: 'missed', reason }, next: nextTime(when, tooLate - 1) };
}

/** `Thu 31 Dec 23:00`, on the schedule's own clock. */
export function formatDue({ zone }: When, at: number): string {
  return DateTime.fromMillis(at, { zone, locale: 'en-US' }).toFormat('EEE d MMM HH:mm');
}

/** The instant that shows in UTC what the zone's clocks show at `at`. */
function wallClock(at: number, zone: string): Date {
  return DateTime.fromMillis(at, { zone }).setZone('utc', { keepLocalTime: true }).toJSDate();
}
