// A schedule's time, as users type it.
import { CronExpressionParser } from 'cron-parser';
import { Info } from 'luxon';
import { expected, plain } from '../config/quantities.ts';
import { splitClock } from '../config/until.ts';
import { messageOf, UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';
import type { When } from './night.ts';
import { nextTime } from './times.ts';

const FORMS = 'a time such as 23:00 or "weekdays 11pm", or five cron fields in quotes such as "0 23 * * 1-5"';
const MAX_LENGTH = 200;
const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const CLOCK = /(?<![\d:.])\d{1,2}(?:[:.]\d\d(?: ?[ap]\.? ?m\b\.?)?| ?[ap]\.? ?m\b\.?)(?![\d:])|\bnoon\b|\bmidnight\b/;
const SHORTHANDS: Record<string, string> = {
  '@hourly': '0 * * * *',
  '@daily': '0 0 * * *',
  '@midnight': '0 0 * * *',
  '@weekly': '0 0 * * 0',
  '@monthly': '0 0 1 * *',
};
/** Standard cron only: Temporal has nothing for `L`, `W`, `#` or `H`. */
const CRON_FIELD = /^(?:[\d*?,/-]|sun|mon|tue|wed|thu|fri|sat|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)+$/;

/** `machineZone` applies when the text ends in none. */
export function parseWhen(typed: string, machineZone: string): When {
  if (typed.length > MAX_LENGTH) throw expected(FORMS, typed);
  const words = plain(typed.replace(/["'‘’“”]/g, '').replace(/[‐-―]/g, '-'));
  const [text, zone] = splitZone(words, machineZone);
  const fields = text.split(' ');
  const isCron = fields.length === 5 && /^[\d*]/.test(text) && fields.every((field) => CRON_FIELD.test(field));
  const cron = isCron ? text : Object.hasOwn(SHORTHANDS, text) ? SHORTHANDS[text] : cronOf(text);
  if (!cron) throw expected(FORMS, typed);
  const when = { text, cron, zone };
  try {
    nextTime(when, Date.now());
  } catch (error) {
    throw new UsageError(`The cron fields "${cron}" do not give a valid time: ${oneLine(messageOf(error), 200)}.`);
  }
  return when;
}

/** Of the arguments of `schedule add`, the first ones are the time, quoted or not. A last one may be the goal. */
export function splitWhenAndGoal(words: string[], machineZone: string): { when: When; goal: string | undefined } {
  const last = words.at(-1) ?? '';
  // One plain word is more likely a misspelt day or zone than a goal.
  const mayBeGoal = words.length > 1 && /^@|\S\s+\S|[^ -~]/.test(last);
  try {
    return { when: parseWhen(words.join(' '), machineZone), goal: undefined };
  } catch (error) {
    if (!mayBeGoal) throw error;
    return { when: parseWhen(words.slice(0, -1).join(' '), machineZone), goal: last };
  }
}

/** What the fields match, as Temporal's calendars need it. A date must match one of `days`. */
export function calendarOf({ cron }: When): {
  minutes: number[];
  hours: number[];
  months: number[];
  days: { ofMonth?: number[]; ofWeek?: number[] }[];
} {
  const { minute, hour, month, dayOfMonth, dayOfWeek } = CronExpressionParser.parse(cron).fields;
  const numbers = ({ values }: { values: readonly (number | string)[] }): number[] => values.map(Number);
  // Where both kinds of day are given, cron takes either, and one calendar would need both.
  const days = [
    ...(dayOfMonth.isWildcard ? [] : [{ ofMonth: numbers(dayOfMonth) }]),
    ...(dayOfWeek.isWildcard ? [] : [{ ofWeek: [...new Set(numbers(dayOfWeek).map((day) => day % 7))] }]),
  ];
  return {
    minutes: numbers(minute),
    hours: numbers(hour),
    months: numbers(month),
    days: days.length > 0 ? days : [{}],
  };
}

function splitZone(text: string, machineZone: string): [string, string] {
  const [, rest = '', name] = /^(.+?),? (?:in )?\(?(utc|gmt|[a-z]+\/[a-z][\w/+-]*)\)?$/.exec(text) ?? [];
  const remedy = 'Write a name such as Europe/Berlin after the time, or UTC.';
  if (name && !name.split('/').every(isDay)) {
    if (!Info.isValidIANAZone(name)) throw new UsageError(`There is no time zone "${oneLine(name, 60)}". ${remedy}`);
    return [rest, new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone];
  }
  const vague = /(?:[:.]\d\d|\d ?[ap]m) ?([a-z]{2,3}t|(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?)$/.exec(text)?.[1];
  if (vague && !isDay(vague))
    throw new UsageError(`"${vague.toUpperCase()}" does not say when daylight saving time applies. ${remedy}`);
  if (!/^[A-Z]/.test(machineZone) || !Info.isValidIANAZone(machineZone))
    throw new UsageError(`This machine's time zone has no name. ${remedy}`);
  return [text, machineZone];
}

/** `null` unless the text is one time of day, with days before or after it. */
function cronOf(text: string): string | null {
  const [written] = CLOCK.exec(text) ?? [];
  const [before, clock] = splitClock(written ?? '');
  if (!written || !clock || before !== '') return null;
  const names = text
    .replace(written, ' ')
    .replace(/ ?(?:-|\bto\b|\bthrough\b) ?/g, '-')
    .split(/[ ,/&]+/)
    .filter((word) => !/^(?:|at|on|and|every|each|daily|nightly|everyday|days?|nights?)$/.test(word));
  const days = names.map(daysOf);
  if (!days.every((some) => some !== null)) return null;
  return `${clock.minute} ${clock.hour} * * ${[...new Set(days.flat())].sort().join(',') || '*'}`;
}

function daysOf(word: string): number[] | null {
  if (/^(?:week(?:day|night)|workday)s?$/.test(word)) return [1, 2, 3, 4, 5];
  if (/^weekends?$/.test(word)) return [0, 6];
  const [first = -1, last = first, ...more] = word.split('-').map(dayNumber);
  if (first < 0 || last < 0 || more.length > 0) return null;
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, at) => (first + at) % 7);
}

function isDay(word: string): boolean {
  return dayNumber(word) >= 0;
}

function dayNumber(word: string): number {
  return word.length < 3 ? -1 : DAYS.findIndex((day) => `${day}s`.startsWith(word));
}
