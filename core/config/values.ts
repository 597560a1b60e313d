// The kinds of value a key can hold. Each reads the text that was written, so quoting never changes a meaning,
// and carries as its metadata the JSON Schema of what may be written.
import * as z from 'zod';
import { UsageError } from '../errors.ts';
import { expected, parseCount, parseDollars, parseDuration, parseFraction, parseSize, plain } from './quantities.ts';
import { bareName, closestName } from './spelling.ts';
import { parseUntil } from './until.ts';

export type Value<T> = z.ZodType<T, unknown>;

export const text: Value<string> = scalar('text', { type: 'string' }, (written) => {
  if (written.trim() === '') throw expected('some text', written);
  return written.trim();
});

/** One argument of a program, exactly as written. */
export const argument: Value<string> = scalar('text', { type: ['string', 'number', 'boolean'] }, (written) => written);

export const runName: Value<string> = scalar('a name', { type: 'string' }, (written) => {
  if (/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._+-]*$/u.test(written) && !/\.\.|\.$|\.lock$/.test(written)) return written;
  throw expected('a name that can end a branch name: letters, digits, "-", "_" and inner dots', written);
});

/** What was written is not quoted in an error, since it may hold the page's token. */
export const pageUrl: Value<string> = scalar('a URL', { type: 'string' }, (written) => {
  const url = URL.canParse(written.trim()) ? new URL(written.trim()) : null;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UsageError('expected a URL that starts with http:// or https://, such as http://box.local:8000.');
  if (url.search || url.username || url.password)
    throw new UsageError(
      'expected a URL with no token or login in it, since agents read this file. Leave out the "?…" or "…@".',
    );
  return url.origin + url.pathname;
});

export const flag: Value<boolean> = scalar('true or false', { type: 'boolean' }, (written) => {
  if (/^(true|yes|y|on|1)$/.test(plain(written))) return true;
  if (/^(false|no|n|off|0)$/.test(plain(written))) return false;
  throw expected('true or false', written);
});

export const count: Value<number> = scalar('a number', { type: 'integer', minimum: 1 }, parseCount);
export const dollars: Value<number> = scalar('an amount', { type: ['number', 'string'] }, parseDollars);
export const fraction: Value<number> = scalar('a fraction', { type: ['number', 'string'] }, parseFraction);
export const duration: Value<number> = scalar('a duration', { type: ['string', 'number'] }, parseDuration);
export const sizeLimit: Value<number | null> = scalar('a size', { type: ['string', 'number'] }, (written) =>
  /^(infinity|unlimited)$/.test(plain(written)) ? null : parseSize(written),
);

/** For a key where zero could be taken for "no limit" as well as for "at once". */
export function aboveZero(value: Value<number>): Value<number> {
  return value.refine((number) => number > 0, 'expected more than 0, found 0.');
}

/** Stays text: a clock time becomes a moment only at launch. */
export const moment: Value<string> = scalar('a time', { type: 'string' }, (written) => {
  parseUntil(written, 0, 'utc');
  return written.trim();
});

export function choice<const T extends string>(names: readonly T[], aliases: Record<string, T> = {}): Value<T> {
  const what = `one of ${names.join(', ')}`;
  const spellings = new Map([...names.map((name): [string, T] => [bareName(name), name]), ...Object.entries(aliases)]);
  return scalar(what, { type: 'string', enum: [...names] }, (written) => {
    const name = spellings.get(bareName(written));
    if (name) return name;
    const meant = closestName(written, names);
    throw new UsageError(`${expected(what, written).message}${meant ? ` Did you mean "${meant}"?` : ''}`);
  });
}

/** `null`, or a word such as `off`, switches the thing off. */
export function orOff<T>(value: Value<T>): Value<T | null> {
  return z.preprocess((written) => (isOff(written) ? null : written), value.nullable());
}

/** As `orOff`, for a key where being off is the same as one of its values. */
export function offIs<T>(off: NoInfer<T>, value: Value<T>): Value<T> {
  return orOff(value).transform((result) => result ?? off);
}

/** A list. One item may stand alone, and a list switched off is empty. */
export function list<T>(item: Value<T>): Value<T[]> {
  const items = (written: unknown): unknown => (isOff(written) ? [] : Array.isArray(written) ? written : [written]);
  return z.preprocess(items, z.array(item)).meta({ alone: true });
}

/** A mapping. With a `shorthand`, a string in its place is the value of that key. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
  shorthand?: keyof Shape & string,
): Value<z.output<z.ZodObject<Shape>>> {
  const keys = (written: unknown): unknown =>
    shorthand && typeof written === 'string' ? { [shorthand]: written } : (written ?? {});
  const error = (issue: { input?: unknown }): string =>
    `expected keys such as "${Object.keys(shape)[0]}:" indented below it, found ${describe(issue.input)}.`;
  return z.preprocess(keys, z.object(shape, { error }).meta({ shorthand }));
}

/** A key with its default, given as a user would write it. */
export function key<T>(value: Value<T>, byDefault: unknown, description: string): Value<T> {
  return value.prefault(byDefault).describe(description);
}

export function scalar<T>(what: string, jsonSchema: Record<string, unknown>, read: (written: string) => T): Value<T> {
  return z
    .unknown()
    .meta(jsonSchema)
    .transform((written, context) => {
      try {
        if (written === undefined || typeof written === 'object') {
          throw new UsageError(`expected ${what}, found ${describe(written)}.`);
        }
        return read(String(written));
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        context.addIssue(error.message);
        return z.NEVER;
      }
    });
}

function isOff(written: unknown): boolean {
  return typeof written === 'object'
    ? written === null
    : /^(null|none|off|no|never|false|)$/.test(plain(String(written)));
}

function describe(written: unknown): string {
  if (written === undefined) return 'nothing';
  if (written === null) return 'null';
  if (typeof written === 'object') return Array.isArray(written) ? 'a list' : 'keys and values';
  return JSON.stringify(String(written).slice(0, 60));
}
