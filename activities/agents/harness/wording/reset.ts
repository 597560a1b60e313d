import { type Moment, readMoment } from './moment.ts';
import { instantsOf, processZone } from './zone.ts';

/** When a message was read, and the `TZ` of the process that printed it. */
export interface Clock {
  now: number;
  tz: string | undefined;
}

const DAY = 86_400_000;
/** Providers go on refusing for a quarter of an hour or so past the time that they state. */
const JUST_PASSED = 3_600_000;
const SOON = 30_000;
const FARTHEST = 400 * DAY;

const EPOCH = /(?:\||(?:reset|again|until)[\w-]{0,12}(?: at)?[\\"': =]{1,6})(\d{13}|\d{10})(?!\d)/i;
const SECONDS = /(?:resets?_(?:in|after)_seconds|retry[-_]after)[\\"': =]{1,6}(\d+)(?![\d:-]| ?[a-z])/i;
const CUE =
  /\b(?:reset(?:s|ting)?|again|access|retry|until|renews?|refreshes|resumes?|restored|replenished|refills?|opens|lifts|available|back|wait)(?![a-z])/gi;
const AFTER_CUE = /^(?:[ _:="\\~-]|(?:at|on|in|after|for|is|time|delay|about|around|approximately)(?![a-z]))*/i;
const SPAN =
  /^(?:[ ,]|and\b)*(\d+(?:\.\d+)?|an?(?= )|one) ?(ms|milliseconds?|w(?:eeks?)?|d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])/i;
const UNITS: Record<string, number> = { w: 7 * DAY, d: DAY, h: 3_600_000, m: 60_000, s: 1000 };

/** When a limit's message says that it ends: always after `now`, or `null` if it does not say. */
export function parseReset(message: string, clock: Clock): number | null {
  const text = message
    .replace(/\s+/g, ' ')
    .replace(/\bhalf an hour/gi, '30m')
    .replace(/(?<=hours? )and a half/gi, '30m');
  const epoch = EPOCH.exec(text)?.[1];
  const stated = epoch ? upcoming(Number(epoch.padEnd(13, '0')), clock.now) : null;
  if (stated) return stated;
  const seconds = SECONDS.exec(text)?.[1];
  if (seconds) return upcoming(clock.now + Number(seconds) * 1000, clock.now);
  for (const cue of text.matchAll(CUE)) {
    const start = cue.index + cue[0].length;
    const reset = upcoming(readTime(text.slice(start, start + 120).replace(AFTER_CUE, ''), clock), clock.now);
    if (reset) return reset;
  }
  return null;
}

/** A stated reset as a time to wait for. One that has only just passed means "soon"; a stale one says nothing. */
export function upcoming(stated: number | null, now: number): number | null {
  if (stated === null || stated < now - JUST_PASSED || stated > now + FARTHEST) return null;
  return stated > now ? stated : now + SOON;
}

function readTime(text: string, clock: Clock): number | null {
  const span = readSpan(text);
  if (span !== null) return clock.now + Math.round(span);
  const moment = readMoment(text);
  return moment && nextOccurrence(moment, clock);
}

function readSpan(text: string): number | null {
  const [whole, count, word] = SPAN.exec(text) ?? [];
  if (!whole || !word) return null;
  const unit = /^(?:ms|milli)/i.test(word) ? 1 : (UNITS[word.charAt(0).toLowerCase()] ?? 0);
  return (Number.isNaN(Number(count)) ? 1 : Number(count)) * unit + (readSpan(text.slice(whole.length)) ?? 0);
}

function nextOccurrence(moment: Moment, { now, tz }: Clock): number | null {
  const zone = moment.zone ?? processZone(tz);
  for (const day of candidateDays(moment, Math.floor((now + zone(now)) / DAY) * DAY)) {
    const instants = instantsOf(day + (moment.clock ?? 0), zone);
    const instant = instants.find((at) => at > now) ?? instants.at(-1) ?? 0;
    // A day with no time is not over until its end, so it does not roll on to next year or next week.
    if (instant >= now - (moment.clock === undefined ? DAY : JUST_PASSED)) return instant;
  }
  return null;
}

/** Wall-time midnights, earliest first. They start in the past, where a time that has only just gone by lies. */
function candidateDays({ year, dates, weekday, daysAhead }: Moment, today: number): number[] {
  if (dates) {
    const thisYear = new Date(today).getUTCFullYear();
    const years = year ? [year] : [thisYear - 1, thisYear, thisYear + 1];
    return years
      .flatMap((each) => dates.map(([month, day]) => Date.UTC(each, month - 1, day)))
      .filter((day) => year || day - today < 200 * DAY)
      .sort((a, b) => a - b);
  }
  if (daysAhead) return [today + daysAhead * DAY];
  const days = Array.from({ length: 9 }, (_, index) => today + (index - 1) * DAY);
  return days.filter((day) => weekday === undefined || new Date(day).getUTCDay() === weekday);
}
