import { DateTime, type DateTimeOptions, FixedOffsetZone, Info, type Zone } from 'luxon';
import { UsageError } from '../errors.ts';
import { expected, plain } from './quantities.ts';

const FORMS = 'a time such as 07:30 or 7am, or a date and time such as 2030-01-31 07:30';
const CLOCK = /(?:^|[ t])(\d{1,2})(?:[:.](\d\d)(?::(\d\d)(?:[.,]\d+)?)?)? ?(?:([ap])\.? ?m\.?)?$/;
const DATE_FORMATS = ['yyyy M d', 'd MMM yyyy', 'd MMMM yyyy', 'MMM d yyyy', 'MMMM d yyyy'];

/**
 * The moment meant by a date and time, or by a clock time, which means its next occurrence after `now`.
 * `zone`, the machine's by default, applies when the text names none. A date alone means the midnight that starts it.
 */
export function parseUntil(text: string, now: number, zone = 'system'): number {
  if (text.length > 100) throw expected(FORMS, text);
  const [local, named] = splitZone(plain(text).replace(/^(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)/, '$1-$2-$3 $4:$5:$6'));
  const options = { zone: named ?? zone, locale: 'en-US' };
  const [date, clock] = splitClock(local);
  const today = DateTime.fromMillis(now, options);
  let moment: DateTime | undefined;
  if (clock && date === '') moment = today.set(clock) > today ? today.set(clock) : today.plus({ days: 1 }).set(clock);
  else moment = readDate(date, options)?.set(clock ?? {});
  if (!moment?.isValid) throw expected(FORMS, text);
  return moment.toMillis();
}

/** Abbreviations such as CST and IST each name several zones, so only UTC, offsets and IANA names are read. */
function splitZone(text: string): [string, Zone | null] {
  const offset = /^(.*(?:\d[:.]\d\d|m\.?)(?:[.,]\d+)?) ?(?:z|utc|gmt|(?:utc|gmt)? ?([+-])(\d\d?):?(\d\d)?)$/.exec(text);
  if (offset) {
    const [, rest = '', sign, hours = 0, minutes = 0] = offset;
    if (Number(hours) > 14 || Number(minutes) > 59) return [text, null];
    return [rest, FixedOffsetZone.instance((sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)))];
  }
  const [, rest = '', name] = /^(.*) \(?([a-z]+\/[a-z_/-]+)\)?$/.exec(text) ?? [];
  if (name && Info.isValidIANAZone(name)) return [rest, Info.normalizeZone(name)];
  const abbreviation = /[\dm] ([a-z]{2,3}t)$/.exec(text)?.[1];
  if (abbreviation) {
    throw new UsageError(
      `"${abbreviation.toUpperCase()}" does not name one time zone. Write an offset such as -05:00, or a name such as America/Chicago.`,
    );
  }
  return [text, null];
}

type Clock = Record<'hour' | 'minute' | 'second' | 'millisecond', number>;

/** The text before a time of day at its end, and that time. */
export function splitClock(text: string): [string, Clock | null] {
  const spelled = text.replace(/\bnoon$/, '12:00').replace(/^midnight$/, '0:00');
  const match = CLOCK.exec(spelled);
  if (!match || (!match[2] && !match[4])) return [text, null];
  const [hour = 0, minute = 0, second = 0] = match.slice(1, 4).map((digits) => Number(digits ?? 0));
  const half = match[4];
  if (minute > 59 || second > 59 || (half ? hour < 1 || hour > 12 : hour > 23)) return [text, null];
  const clock = { hour: half ? (hour % 12) + (half === 'p' ? 12 : 0) : hour, minute, second, millisecond: 0 };
  return [spelled.slice(0, match.index).replace(/,?( at)?$/, ''), clock];
}

function readDate(text: string, options: DateTimeOptions): DateTime | undefined {
  const words = text
    .replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /, '')
    .replace(/(?<=\d)(st|nd|rd|th)\b/, '')
    .replace(/[-/., ]+/g, ' ')
    .trim();
  const readings = [...DATE_FORMATS, 'd M yyyy', 'M d yyyy']
    .map((format) => DateTime.fromFormat(words, format, options))
    .filter((date) => date.isValid);
  const days = [...new Set(readings.map((date) => date.toISODate()))];
  if (days.length > 1) throw new UsageError(`"${text}" can be read two ways. Write ${days.join(' or ')}.`);
  return readings[0];
}
