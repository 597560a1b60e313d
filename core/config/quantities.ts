import { UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';

const UNITS: [RegExp, number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
  [/^(w|wks?|weeks?)$/, 604_800_000],
];
const MAX_DURATION = 3650 * 86_400_000;

/** Milliseconds, from `90` (seconds), `45m`, `1h30m`, `1.5 hours`, `1:30:00` or `PT90M`. */
export function parseDuration(text: string): number {
  const ms = readDuration(plain(text));
  if (ms === null) throw expected('a duration such as 90s, 45m, 1h30m or 2d', text);
  if (ms > MAX_DURATION) throw expected('a duration of ten years at most', text);
  return Math.round(ms);
}

/** A number from 0 to 1, from `0.8` or `80%`. A bare `80` is refused, since a bare `1` could then mean either. */
export function parseFraction(text: string): number {
  const [, digits = '', percent] = /^(.*?) ?(%|per ?cent)?$/.exec(plain(text)) ?? [];
  const number = readNumber(digits);
  // Dividing by 100 would make 0.7% into 0.006999999999999999.
  const fraction = number !== null && percent ? Number((number / 100).toPrecision(12)) : number;
  if (fraction === null || fraction > 1) throw expected('a fraction from 0 to 1, such as 0.8 or 80%', text);
  return fraction;
}

/** A whole number of at least 1. */
export function parseCount(text: string): number {
  const digits = plain(text);
  const count = /^[1-9]\d{0,2}(,\d{3})+$/.test(digits) ? Number(digits.replaceAll(',', '')) : readNumber(digits);
  if (count === null || count < 1 || !Number.isSafeInteger(count) || /^[1-9]\d{0,2}\.000$/.test(digits)) {
    throw expected('a whole number of 1 or more', text);
  }
  return count;
}

/** An amount above zero, from `25`, `$25` or `12.50 USD`. */
export function parseDollars(text: string): number {
  const amount = readNumber(plain(text).replace(/^(us\$|\$|usd) ?| ?(\$|usd)$/g, ''));
  if (!amount) throw expected('an amount of US dollars above 0, such as 25 or 12.50', text);
  return amount;
}

const SIZE = /^(.*?) ?(?:(k|m|g|t)(?:i?b?|(?:ilo|ibi|ega|ebi|iga|era)bytes?|[ei]gs?)|b|bytes?)?$/;
/** No program starts in less, so a smaller size is a slip, such as a number with no unit. */
const SMALLEST_SIZE = 16 * 2 ** 20;

/** Bytes, from `8G`, `512 MB`, `1.5GiB` or a number of bytes. As for Docker and systemd, each unit is 1024 of the last. */
export function parseSize(text: string): number {
  const [, digits = '', unit = ' '] = SIZE.exec(plain(text).slice(0, 100)) ?? [];
  const count = readNumber(digits);
  if (count === null) throw expected('a size such as 8G or 512M', text);
  const bytes = Math.round(count * 1024 ** ' kmgt'.indexOf(unit));
  if (bytes < SMALLEST_SIZE) throw expected('a size of 16M or more, with its unit, such as 8G', text);
  if (!Number.isSafeInteger(bytes)) throw expected('a size that a machine can have, such as 8G', text);
  return bytes;
}

/** The error of a value that cannot be read. */
export function expected(what: string, found: string): UsageError {
  return new UsageError(`expected ${what}, found ${JSON.stringify(oneLine(found, 60))}.`);
}

/** Lower case with single spaces, and ASCII for full-width digits and no-break spaces. */
export function plain(text: string): string {
  return text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();
}

function readDuration(text: string): number | null {
  if (text.length > 100) return null;
  const seconds = readNumber(text);
  if (seconds !== null) return seconds * 1000;
  if (/^\d+:\d\d$/.test(text)) {
    const [large, small] = text.split(':').map(Number);
    throw new UsageError(`"${text}" can be read two ways. Write ${large}h${small}m or ${large}m${small}s.`);
  }
  const spelled = text
    .replace(/^(\d+):([0-5]\d):([0-5]\d)$/, '$1h$2m$3s')
    .replace(/^p((?:[\d.]+[wd])*)(?:t((?:[\d.]+[hms])+))?$/, '$1$2')
    .replace(/^(an?|one) /, '1 ');
  const parts = [...spelled.matchAll(/([\d.,][\d.,_' ]*?) ?([a-z]+)\.?(?:,? and |, | )?/gy)];
  if (parts.length === 0 || parts.map(([part]) => part).join('') !== spelled) return null;
  let total = 0;
  for (const [, digits = '', name = ''] of parts) {
    const count = readNumber(digits);
    const unit = UNITS.find(([pattern]) => pattern.test(name));
    if (count === null || !unit) return null;
    total += count * unit[1];
  }
  return total;
}

/** A number of zero or more. A decimal comma is read, unless it could as well be separating thousands. */
export function readNumber(text: string): number | null {
  if (/^[1-9]\d{0,2},\d{3}$/.test(text)) {
    throw new UsageError(
      `"${text}" can be read two ways. Write ${text.replace(',', '')} or ${text.replace(',', '.')}.`,
    );
  }
  const digits = text.replace(/(?<=\d)[_ '](?=\d{3}(?!\d))/g, '').replace(',', '.');
  return /^\+?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,2})?$/.test(digits) ? Number(digits) : null;
}
