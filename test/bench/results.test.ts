import { expect, test } from 'vitest';
import { withDetails, withResults } from './results.ts';
import { cellsOf } from './table.ts';

const row = (Name, value, rest) => ({ Name, ...cellsOf({ label: 'Time', value, unit: 'ms', ...rest }) });

test('a missed target says by how much', () => {
  const target = (measured) => cellsOf({ label: 'A measure', ...measured }).Target;
  expect(target({ value: 130, unit: 'ms', atMost: 100 })).toBe('≤100 ms, **missed** by 30 ms');
  expect(target({ value: 85, unit: '%', atLeast: 90 })).toBe('≥90%, **missed** by 5 points');
  expect(target({ value: 1.1, unit: 'x', atMost: 1.25 })).toBe('≤1.25x');
  expect(target({ value: 70, unit: '%', others: { twoRoles: 80 }, atLeast: 80, targetFor: 'twoRoles' })).toBe(
    '≥80% for `scribe: critic`',
  );
  expect(() => target({ value: Number.NaN, unit: 'ms', atMost: 100 })).toThrow('came out as NaN');
});

test('writing results replaces the measures that ran, and keeps the others with their own setting', () => {
  const page = [
    [[row('backlog', 1, { others: { bash: 2, ralphy: 'failed' } }), row('start', 11), row('start', 12)], 'First'],
    [[row('backlog', 3, { others: { bash: 4 } }), row('iteration', 21), row('iteration', 22)], 'Second'],
    [[row('backlog', 5, { others: { bash: 6 } }), row('iteration', 31, { atMost: 40 })], 'Third'],
  ].reduce((text, run) => withResults(text, ...run), '<!--backlog-->\n\nProse.\n\n<!--costs-->\n\n<!--settings-->\n');

  expect(page).toBe(`<!--backlog-->
|Measure|Now|bash|
|---|---|---|
|Time|5 ms|6 ms|

Prose.

<!--costs-->
|Name|Measure|Now|Target|
|---|---|---|---|
|iteration|Time|31 ms|≤40 ms|
|start|Time|11 ms||
||Time|12 ms||

<!--settings-->
- First: start.
- Third: backlog, iteration.
`);
});

test('a measure that no longer has details loses those that it had', () => {
  const details = ['iteration', 'start', 'pool'].map((name) => row(name, 1, { beside: [`of ${name}`] }));
  const page = withDetails('<!--details-->\n\n<!--settings-->\n', details, 'First');

  expect(withDetails(page, [row('start', 2)], 'Second').match(/of \w+/g)).toEqual(['of iteration', 'of pool']);
});
