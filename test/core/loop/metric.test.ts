import { describe, expect, test } from 'vitest';
import { EMPTY_CHECK_STATE, objections } from '../../../core/loop/check-state.ts';
import { nextReading } from '../../../core/loop/metric.ts';
import { readNumber } from '../../../core/loop/read-number.ts';
import { diceOf } from '../../chaos/dice.ts';
import { policyFor } from '../../support/policy.ts';

/** Takes the readings that the product asks for, and gives the evidence that they make. */
function compare(read, rules) {
  const readings = { change: [], control: [] };
  const order = [];
  for (;;) {
    const next = nextReading(readings, { goal: 'min', margin: null, noisy: true, ...rules });
    if (next.direction) return { id: 'm', values: readings.change, control: readings.control, ...next, order };
    readings[next.read].push(read(next.read, order.length));
    order.push(next.read);
  }
}

describe('with 5% noise and one reading in twenty doubled', () => {
  const TRIALS = 4000;

  /** The share of changes that are reverted or called a gain, and the mean and largest number of readings. */
  function simulate(factor, settings) {
    const random = diceOf(14).fraction;
    const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    const read = (side) => (side === 'change' ? factor : 1) * 100 * (1 + 0.05 * normal()) * (random() < 0.05 ? 2 : 1);
    const policy = policyFor({ metric: { run: 'x', ...settings } });
    const trials = Array.from({ length: TRIALS }, () => compare(read, settings));
    const share = (holds) => trials.filter(holds).length / TRIALS;
    const costs = trials.map(({ order }) => order.length);
    return {
      reverted: share((metric) => objections(EMPTY_CHECK_STATE, { results: [], metric }, policy).length > 0),
      gains: share(({ direction }) => direction === 'better'),
      mean: costs.reduce((sum, cost) => sum + cost) / TRIALS,
      most: Math.max(...costs),
    };
  }

  describe.each([
    ['min', 1.2, 0.8],
    ['max', 0.8, 1.2],
  ])('and the goal %s', (goal, worse, better) => {
    test('under 2% of neutral changes are reverted, or called a gain', () => {
      const { reverted, gains, mean, most } = simulate(1, { goal });
      expect(reverted).toBeLessThan(0.02);
      expect(gains).toBeLessThan(0.02);
      expect(mean).toBeLessThan(16);
      expect(most).toBe(24);
    });

    test('over 95% of 20% regressions are reverted', () => {
      const { reverted, mean } = simulate(worse, { goal });
      expect(reverted).toBeGreaterThan(0.95);
      expect(mean).toBeLessThan(14);
    });

    test('over 95% of 20% gains are kept under require_gain', () => {
      const { reverted, mean } = simulate(better, { goal, require_gain: true });
      expect(1 - reverted).toBeGreaterThan(0.95);
      expect(mean).toBeLessThan(14);
    });
  });
});

test.each([
  [{ goal: 'max', margin: 0.05 }, 100, 95, 'same'],
  [{ goal: 'max', margin: 0.05 }, 100, 94, 'worse'],
  [{ goal: 'max', margin: 0.05 }, 100, 106, 'better'],
  [{ goal: 'min', margin: 0.05 }, 100, 106, 'worse'],
  [{ goal: 'min', margin: 0 }, -10, -9, 'worse'],
  [{ goal: 'min', noisy: false }, 100, 99.9, 'better'],
  [{ goal: 'min', noisy: false }, 0, 0, 'same'],
])('an exact metric with %o, at %d and then %d, is %s after four readings', (rules, control, change, direction) => {
  expect(compare((side) => ({ control, change })[side], rules)).toMatchObject({
    direction,
    order: ['change', 'control', 'control', 'change'],
  });
});

test.each([null, 0, 0.05])('one wild reading, high or low, decides nothing with the margin %s', (margin) => {
  for (const wild of [102, 51])
    for (const when of [0, 1, 2, 3])
      expect(compare((_side, at) => (at === when ? wild : 59), { margin, noisy: false }).direction).toBe('same');
});

test('a machine that slows down steadily is not taken for a regression', () => {
  expect(compare((_side, at) => 100 + 5 * at).direction).toBe('same');
});

describe('the number that a metric prints', () => {
  test.each([
    ['ran 3 cases in 12.5ms', 12.5],
    ['1,234,567 ops/s', 1234567],
    ['12,34,567.5', 1234567.5],
    ["1'234 or 1_000", 1000],
    ['1\u202f234 ms', 1234],
    ['loss: -2.5e-3.', -0.0025],
    ['loss: −0.5', -0.5],
    ['.5', 0.5],
    ['7 at p95', 7],
    ['run-7', 7],
    ['12.3 ms ± 0.4 ms', 12.3],
    ['epoch,loss\n3,0.25', 0.25],
    ['{"score": 0.9, "error": null}', 0.9],
    ['took 12 ms (status: ok)\nDone.\n', 12],
    ['NaN in run 1 was skipped; 80%', 80],
  ])('in %j is %d', (output, value) => expect(readNumber(output, null)).toEqual({ value }));

  test.each([
    'nothing here',
    'median of 9 runs: NaN ms',
    'median of 9 runs:\n-inf',
    'median of 9 runs: Infinity',
    'median of 9 runs: undefined ms',
    'median of 9 runs: None',
    'median of 9 runs:  ms\n',
    '{"runs": 9, "ms": null}',
    '3,4',
    '0,123',
    '1.234,56',
    '1 234 567',
    'passed 7/10',
    '1:02.5',
    'real 1m23.4s',
    '1m 23s',
    '12k ops',
    '0xFF',
    '12 ms on 1.2.3',
    '12 ms, 2026-01-02',
    '1e999',
  ])('in %j is refused', (output) => expect(readNumber(output, null)).toEqual({ problem: expect.any(String) }));

  test('is the first group of the last match of metric.pattern', () => {
    const read = (output) => readNumber(output, '^median: (.+) ms');
    expect(read('median: 3 ms\nmedian: 1 250.5 ms over 9 runs\n7/10 cached')).toEqual({ value: 1250.5 });
    expect(read('median: NaN ms of 9').problem).toContain('is no number');
    expect(read('mean: 3 ms').problem).toContain('nothing that matches');
  });

  test.each([
    ['median: \\d+', 'expected a group'],
    ['(\\d+', 'expected a regular expression'],
  ])('cannot be asked for with the pattern %s', (pattern, problem) => {
    expect(() => policyFor({ metric: { run: 'x', pattern } })).toThrow(problem);
  });
});
