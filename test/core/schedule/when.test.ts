import { expect, test } from 'vitest';
import { findMissed, nextTime } from '../../../core/schedule/times.ts';
import { parseWhen, splitWhenAndGoal } from '../../../core/schedule/when.ts';

const BERLIN = 'Europe/Berlin';
const at = Date.parse;

function timesOf(text, from, count) {
  const when = parseWhen(text, BERLIN);
  let time = at(from);
  return Array.from({ length: count }, () => {
    time = nextTime(when, time);
    return new Date(time).toISOString().slice(5, 16);
  });
}

test.each([
  ['23:00', '0 23 * * *'],
  ['7.05', '5 7 * * *'],
  ['11 P.M.', '0 23 * * *'],
  ['12am', '0 0 * * *'],
  ['every night at 11:30pm', '30 23 * * *'],
  ['２３：００', '0 23 * * *'],
  ['weekdays 23:00', '0 23 * * 1,2,3,4,5'],
  ['23:00 on weekends', '0 23 * * 0,6'],
  ['Mon–Thu midnight', '0 0 * * 1,2,3,4'],
  ['fri to mon noon', '0 12 * * 0,1,5,6'],
  ['Tuesdays and thurs, 02:00', '0 2 * * 2,4'],
  ['23:00 sat', '0 23 * * 6'],
  ['23:00 mon/wed', '0 23 * * 1,3'],
  ['“0  23\t* * MON-FRI”', '0 23 * * mon-fri'],
  ['*/30 1-5 * * *', '*/30 1-5 * * *'],
  ['@weekly', '0 0 * * 0'],
])('%s is %s, in the zone of the machine', (text, cron) => {
  expect(parseWhen(text, BERLIN)).toMatchObject({ cron, zone: BERLIN });
});

test.each([
  ['23:00 america/new_york', 'America/New_York'],
  ['weekdays 11pm (Asia/Tokyo)', 'Asia/Tokyo'],
  ['0 23 * * 1-5 UTC', 'UTC'],
])('%s is in %s', (text, zone) => {
  expect(parseWhen(text, BERLIN).zone).toBe(zone);
});

test.each([
  ...['', '23', '24:00', '23:60', '13pm', '123:00', 'weekdays', 'tomorrow 23:00', '22:00 23:00', '23:00-07:00 mon'].map(
    (text) => [text, /expected a time/],
  ),
  ...['0 23 * *', '0 0 23 * * *', '0 23 L * *', 'H 23 * * *', '0 23 * * 1#2', 'constructor'].map((text) => [
    text,
    /five cron fields/,
  ]),
  ['0 25 * * *', /do not give a valid time/],
  ['0 0 30 2 *', /do not give a valid time/],
  ['23:00 Europe/Berln', /no time zone/],
  ['23:00 CST', /"CST" does not say/],
  ['23:00 +02:00', /does not say/],
])('"%s" is refused', (text, message) => {
  expect(() => parseWhen(text, BERLIN)).toThrow(message);
});

test('a goal may follow the time, but a misspelt day is not taken for one', () => {
  expect(splitWhenAndGoal(['weekdays', '11', 'pm', 'UTC'], BERLIN)).toMatchObject({ goal: undefined });
  expect(splitWhenAndGoal(['weekdays', '23:00', '@PLAN.md'], BERLIN)).toMatchObject({ goal: '@PLAN.md' });
  expect(splitWhenAndGoal(['0 23 * * *', 'tidy src/app'], BERLIN)).toMatchObject({ goal: 'tidy src/app' });
  expect(() => splitWhenAndGoal(['23:00', 'weekdys'], BERLIN)).toThrow('found "23:00 weekdys"');
  expect(() => parseWhen('23:00', '+02:00')).toThrow('has no name');
});

test('the time stays on the wall clock; 02:30 comes once on each night that the clocks change', () => {
  expect(timesOf('23:00', '2027-03-27T00:00Z', 2)).toEqual(['03-27T22:00', '03-28T21:00']);
  expect(timesOf('02:30', '2027-03-27T00:00Z', 3)).toEqual(['03-27T01:30', '03-28T01:30', '03-29T00:30']);
  expect(timesOf('02:30', '2027-10-30T12:00Z', 2)).toEqual(['10-31T00:30', '11-01T01:30']);
  expect(timesOf('@hourly', '2027-03-27T23:30Z', 3)).toEqual(['03-28T00:00', '03-28T01:00', '03-28T02:00']);
});

test('a night is missed after two hours, and a week of them is one', () => {
  const [when, due] = [parseWhen('23:00 UTC', BERLIN), at('2027-01-04T23:00Z')];

  expect(findMissed(when, due, at('2027-01-05T01:00Z'))).toBeNull();
  expect(findMissed(when, due, at('2027-01-05T01:01Z'))).toMatchObject({
    night: { due },
    next: at('2027-01-05T23:00Z'),
  });
  expect(findMissed(when, due, at('2027-01-11T23:30Z'))).toMatchObject({
    night: { due, outcome: 'missed', reason: expect.stringContaining('So were the 6 after it.') },
    next: at('2027-01-11T23:00Z'),
  });
  expect(findMissed(parseWhen('02:30', BERLIN), at('2027-03-28T01:30Z'), at('2027-03-28T01:31Z'))).toBeNull();
});
