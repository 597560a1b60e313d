import { namedZone, type Zone } from './zone.ts';

/** As much of a date and time as a message states. */
export interface Moment {
  year?: number;
  /** `[month, day]`, both from 1. A date such as 3/4 has two readings. */
  dates?: [number, number][];
  /** 0 is Sunday. */
  weekday?: number;
  daysAhead?: number;
  /** Since midnight. */
  clock?: number;
  zone?: Zone;
}

type Part = [pattern: RegExp, read: (groups: string[]) => Moment | null];

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const MONTH = `(${MONTHS.join('|')})[a-z]*\\.?`;
const DAY = '(\\d\\d?)(?:st|nd|rd|th)?(?![\\d:])';
const YEAR = '(?:,? (\\d{4})\\b)?';

const PARTS: Part[] = [
  [/^(\d{4})[-/](\d\d?)[-/](\d\d?)T?/i, ([year, month, day]) => dated(year, [Number(month), Number(day)])],
  [new RegExp(`^${MONTH} ${DAY}${YEAR}`, 'i'), ([month, day, year]) => dated(year, [monthOf(month), Number(day)])],
  [
    new RegExp(`^${DAY} (?:of )?${MONTH}${YEAR}`, 'i'),
    ([day, month, year]) => dated(year, [monthOf(month), Number(day)]),
  ],
  [/^(\d\d?)\.(\d\d?)\.(\d{4})/, ([day, month, year]) => dated(year, [Number(month), Number(day)])],
  [
    /^(\d\d?)\/(\d\d?)(?:\/(\d{4}|\d\d))?/,
    ([a, b, year]) => dated(year, [Number(a), Number(b)], [Number(b), Number(a)]),
  ],
  [
    new RegExp(`^(${WEEKDAYS.join('|')})(?:s|r|rs|day|sday|nesday|rsday|urday)?\\b\\.?`, 'i'),
    ([name = '']) => ({ weekday: WEEKDAYS.indexOf(name.toLowerCase()) }),
  ],
  [/^(?:today|tonight)\b/i, () => ({})],
  [/^tomorrow\b/i, () => ({ daysAhead: 1 })],
  [/^(?:12 )?(noon|midnight)\b/i, ([word]) => clocked(word?.toLowerCase() === 'noon' ? 12 : 0)],
  [
    /^(1[0-2]|0?\d)(?:[:.](\d\d))?(?::(\d\d))? ?([ap])\.?m\b\.?/i,
    ([hour, minute, second, half]) =>
      clocked((Number(hour) % 12) + (half?.toLowerCase() === 'p' ? 12 : 0), minute, second),
  ],
  [/^(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?/, ([hour, minute, second]) => clocked(Number(hour), minute, second)],
  [/^((?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|[A-Z][\w+-]*(?:\/[\w+-]+)+|[A-Z]{1,4}\b)/, ([name = '']) => zoned(name)],
];

const FILLER = /^(?:[ ,(@]|(?:at|on|the|next|around|about)\b)+/i;

/** Reads the date, time and zone at the very start of the text, in any order, up to the first word that is none. */
export function readMoment(text: string): Moment | null {
  const moment: Moment = {};
  let rest = text;
  for (;;) {
    rest = rest.replace(FILLER, '');
    const part = readPart(rest);
    if (!part) break;
    Object.assign(moment, part.moment);
    rest = rest.slice(part.length);
  }
  const { zone: _, ...when } = moment;
  return Object.keys(when).length > 0 ? moment : null;
}

function readPart(text: string): { moment: Moment; length: number } | null {
  for (const [pattern, read] of PARTS) {
    const match = pattern.exec(text);
    const moment = match && read(match.slice(1));
    if (moment) return { moment, length: match[0].length };
  }
  return null;
}

function monthOf(name = ''): number {
  return MONTHS.indexOf(name.toLowerCase()) + 1;
}

function dated(year: string | undefined, ...readings: [number, number][]): Moment | null {
  const dates = readings.filter(([month, day]) => month >= 1 && month <= 12 && day >= 1 && day <= 31);
  if (dates.length === 0) return null;
  return year ? { dates, year: Number(year.padStart(4, '20')) } : { dates };
}

function clocked(hour: number, minute = '0', second = '0'): Moment | null {
  if (hour > 24 || Number(minute) > 59) return null;
  return { clock: ((hour * 60 + Number(minute)) * 60 + Number(second)) * 1000 };
}

function zoned(name: string): Moment | null {
  const zone = namedZone(name);
  return zone && { zone };
}
