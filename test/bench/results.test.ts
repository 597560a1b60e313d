import { expect, test } from 'vitest';
import { withResults } from './results.ts';
import { cellsOf } from './table.ts';

test('a row says whether its target is met, and by how much', () => {
  const result = (row) => cellsOf({ label: 'A measure', ...row })[3];
  expect(result({ value: 130, unit: 'ms', atMost: 100 })).toBe('MISSED by 30 ms');
  expect(result({ value: 85, unit: '%', atLeast: 90 })).toBe('MISSED by 5 points');
  expect(result({ value: 1.1, unit: 'x', atMost: 1.25 })).toBe('met, 0.15x to spare');
  expect(() => result({ value: Number.NaN, unit: 'ms', atMost: 100 })).toThrow('came out as NaN');
});

test('writing results replaces the measures that ran, and keeps the others with their own setting', () => {
  const row = (name, value) => [name, ...cellsOf({ label: 'A measure', value, unit: 'ms' })];
  const page = [
    { rows: [row('handoff', 11), row('start', 22)], setting: 'First machine.', startedAt: 0 },
    { rows: [row('handoff', 33)], setting: 'Second machine.', startedAt: 1000 },
    { rows: [row('handoff', 44)], setting: 'Third machine.', startedAt: 2000 },
  ].reduce(withResults, 'Before\n<!-- results -->\n<!-- end of results -->\nAfter');

  expect(page.match(/\d+ ms|\w+ machine|Before|After/g)).toEqual([
    'Before',
    '44 ms',
    '22 ms',
    'First machine',
    'Third machine',
    'After',
  ]);
});
