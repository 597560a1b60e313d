import { expect, test } from 'vitest';
import { faultBackoff } from '../../../core/limits/backoff.ts';

test('a failing step is tried again soon at first, and under 800 times in a week', () => {
  let tries = 0;
  for (let waited = 0; waited < 7 * 24 * 3_600_000; waited += faultBackoff(tries)) tries++;

  expect([1, 6, 60, 61].map(faultBackoff)).toEqual([1000, 60_000, 60_000, 900_000]);
  expect(tries).toBeLessThan(800);
});
