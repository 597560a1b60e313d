import { describe, expect, test } from 'vitest';
import { parseCount, parseDollars, parseDuration, parseFraction } from '../../../core/config/quantities.ts';
import { parseUntil } from '../../../core/config/until.ts';
import { UsageError } from '../../../core/errors.ts';

describe('durations', () => {
  test.each([
    '5400',
    '90m',
    '1h30m',
    '1H 30M',
    '1.5h',
    '1,5 hours',
    '1 hour and 30 minutes',
    '1hr, 30 mins.',
    '1:30:00',
    'PT1H30M',
    '９０ｍ',
    ' 90\u00a0min ',
    '5 400 s',
  ])('%j is an hour and a half', (text) => expect(parseDuration(text)).toBe(5_400_000));

  test('the small and the large units are read', () => {
    expect(['250ms', '0.1', '0', '2d', 'a week'].map(parseDuration)).toEqual([250, 100, 0, 172_800_000, 604_800_000]);
  });

  test.each(['', 'soon', '-5m', '5 months', '1h30', 'h', '1.2.3s', '8h later', '99999d'])('%j is refused', (text) => {
    expect(() => parseDuration(text)).toThrow(UsageError);
  });

  test('an ambiguous one is refused with both readings', () => {
    expect(() => parseDuration('1:30')).toThrow('Write 1h30m or 1m30s.');
    expect(() => parseDuration('1,500s')).toThrow('Write 1500 or 1.500.');
  });
});

describe('numbers', () => {
  test.each(['0.8', '.8', '0,8', '80%', '80 %', '80 percent', '80％'])('%j is four fifths', (text) => {
    expect(parseFraction(text)).toBe(0.8);
  });

  test('a percentage is exact', () => expect(parseFraction('0.7%')).toBe(0.007));

  test.each(['80', '120%', '-0.1', '%', 'most'])('%j is no fraction', (text) => {
    expect(() => parseFraction(text)).toThrow('such as 0.8 or 80%');
  });

  test('counts may be grouped, but are whole and above zero', () => {
    expect(['1200', '1,200', '1_200', '1200.0'].map(parseCount)).toEqual([1200, 1200, 1200, 1200]);
    for (const text of ['0', '-1', '2.5', '1.000', '1e99']) expect(() => parseCount(text)).toThrow('whole number');
  });

  test('dollars may carry their sign, and no other', () => {
    expect(['12.5', '$12.50', '12,50 USD'].map(parseDollars)).toEqual([12.5, 12.5, 12.5]);
    expect(() => parseDollars('€12')).toThrow('US dollars');
  });
});

describe('the time to stop at', () => {
  // 22:00 in Berlin, on the evening before the clocks go forward.
  const now = Date.parse('2030-03-30T21:00:00Z');
  const until = (text) => new Date(parseUntil(text, now, 'Europe/Berlin')).toISOString().slice(0, 16);

  test.each([
    ['07:30', '2030-03-31T05:30'],
    ['7am', '2030-03-31T05:00'],
    ['7.30 A.M.', '2030-03-31T05:30'],
    ['11pm', '2030-03-30T22:00'],
    ['22:00', '2030-03-31T20:00'],
    ['12am', '2030-03-30T23:00'],
    ['midnight', '2030-03-30T23:00'],
    ['noon', '2030-03-31T10:00'],
    ['07:30 UTC', '2030-03-31T07:30'],
    ['7am America/New_York', '2030-03-31T11:00'],
    ['2031-01-31', '2031-01-30T23:00'],
  ])('%s is %s UTC', (text, utc) => expect(until(text)).toBe(utc));

  test.each([
    '2031-01-31T07:30',
    '2031-01-31 07:30:00.000',
    '2031-01-31T06:30:00Z',
    '2031-01-31 01:30 -05:00',
    '2031-01-31T12:00:00+0530',
    '20310131T063000Z',
    '2031/1/31 7:30',
    '31.01.2031 07:30',
    '1/31/2031 7:30 am',
    '31 Jan 2031 07:30',
    'Friday, January 31st, 2031 at 7:30am',
  ])('%s is the same moment', (text) => expect(until(text)).toBe('2031-01-31T06:30'));

  test('what could mean two moments is refused', () => {
    expect(() => until('01/02/2031 07:30')).toThrow('Write 2031-02-01 or 2031-01-02.');
    expect(() => until('7am CST')).toThrow('"CST" does not name one time zone');
  });

  test.each(['', '7', '8h', '25:00', '13pm', '07:61', '2031-02-30 07:30', '1/2/31 07:30', '7am Mars/Olympus'])(
    '%j is refused',
    (text) => expect(() => until(text)).toThrow(UsageError),
  );
});
