import { expect, test } from 'vitest';
import { paceSchema } from '../../../core/flows/pace.ts';
import { deadlineOf } from '../../../core/run/deadline.ts';
import { parseState } from '../../../core/run/state.ts';
import { stopReason } from '../../../core/run/stop.ts';
import { policyFor } from '../../support/policy.ts';

const reason = (stop, state, now = 0) =>
  stopReason({ ...parseState(undefined, paceSchema), ...state }, policyFor({ stop }).stops, now);
const using = (minutes, fraction) => ({ board: { usage: [{ minutes, fraction, resetsAt: 100 }] } });

test('with no stop condition set, nothing ends a run', () => {
  expect(reason({}, { worked: 1e6, doneStreak: 99, stuckStreak: 99, costUsd: 1e6, ...using(10_080, 1) })).toBeNull();
});

test.each([
  ['max_iterations', 3, 'worked'],
  ['on_done_accepted', 2, 'doneStreak'],
  ['max_stuck', 4, 'stuckStreak'],
  ['max_cost_usd', 25, 'costUsd'],
])('%s ends it when it is reached', (key, limit, counter) => {
  expect(reason({ [key]: limit }, { [counter]: limit - 1 })).toBeNull();
  expect(reason({ [key]: limit }, { [counter]: limit })).toBe(key);
});

test('max_usage counts only a window of a day or longer that has not been reset', () => {
  expect(reason({ max_usage: 0.8 }, using(1440, 0.8))).toBe('max_usage');
  expect(reason({ max_usage: 0.8 }, using(1440, 0.79))).toBeNull();
  expect(reason({ max_usage: 0.8 }, using(300, 1))).toBeNull();
  expect(reason({ max_usage: 0.8 }, using(1440, 0.9), 100)).toBeNull();
});

test('the deadline is the earlier of after and until, and an until that has passed is refused', () => {
  const now = Date.UTC(2030, 0, 1);
  const until = '2030-01-01T02:00Z';
  expect(deadlineOf({ after: 3_600_000, until }, now, now)).toEqual({ at: now + 3_600_000, reason: 'after' });
  expect(deadlineOf({ after: 9_000_000, until }, now, now)).toEqual({ at: now + 7_200_000, reason: 'until' });
  expect(() => deadlineOf({ after: null, until }, now, now + 7_200_000)).toThrow('has passed');
});
