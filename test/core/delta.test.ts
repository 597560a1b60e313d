import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deltaBetween, withDelta } from '../../core/delta.ts';

const stored = (value) => JSON.parse(JSON.stringify(value));

/** Few keys and values, so that two of them have much in common. */
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 0, 1, '', 'a', false),
    fc.array(tie('value'), { maxLength: 5 }),
    fc.dictionary(fc.constantFrom('a', 'b', '0', '__proto__', 'constructor'), tie('value')),
  ),
}));

test('a delta turns any value into any other', () => {
  fc.assert(
    fc.property(value, value, (before, after) => {
      const delta = stored(deltaBetween(before, after));
      expect(withDelta(stored(before), delta)).toSatisfy((got) => sorted(got) === sorted(after));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a list of the latest few repeats none that it had', () => {
  const before = { run: 'night', latest: [{ n: 1 }, { n: 2 }, { n: 3, ended: false }], gone: 1 };
  const after = { run: 'night', latest: [{ n: 2 }, { n: 3, ended: true }, { n: 4 }] };
  expect(deltaBetween(before, after)).toEqual({ latest: [1, 3, { 1: { ended: [true] } }, [{ n: 4 }]], gone: [] });
});

test('a forged delta reaches no prototype, and makes no long list', () => {
  const forged = JSON.parse('{"__proto__": {"run": ["forged"]}, "latest": [0, 1e9, {"999999999": [1]}, []]}');
  const { run, latest } = withDelta({ latest: [1] }, forged);
  expect([run, {}.run, latest]).toEqual([undefined, undefined, [1]]);
});

function sorted(value) {
  const byKey = (map) => Object.fromEntries(Object.entries(map).sort(([one], [other]) => one.localeCompare(other)));
  return JSON.stringify(value, (_, each) =>
    each && typeof each === 'object' && !Array.isArray(each) ? byKey(each) : each,
  );
}
