import { writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { checkMemory } from '../../../activities/memory/check.ts';
import { adopt, charterOf, graphFiles, iterate, startMemory, testsPass } from '../../support/memory.ts';

// A write is a rename, so it happens or it does not: the crashes that matter fall just before one or just after.
const crash = vi.hoisted(() => ({ after: Number.POSITIVE_INFINITY }));
vi.mock('../../../activities/store/files.ts', async (original) => {
  const files = await original();
  const tick = (file) => {
    if (crash.after-- > 0) return;
    crash.after = Number.POSITIVE_INFINITY;
    writeFileSync(`${file}.0123abcd.tmp`, 'half a file');
    throw new Error('killed');
  };
  const mortal =
    (write) =>
    (file, ...rest) => {
      tick(file);
      const result = write(file, ...rest);
      tick(file);
      return result;
    };
  return { ...files, writeWhole: mortal(files.writeWhole), writeOnce: mortal(files.writeOnce) };
});

const lexer = { new: 'lexer', title: 'Lexer', status: 'working', negative: 'No regex.' };
const withFold = {
  criteria: [testsPass],
  failure: { kind: 'dead_end', reason: 'slow' },
  fold: { claims: [lexer], folded: [] },
};
const impacts = [{ claim: 'lexer', change: 'begun' }];
const withoutRandomIds = (files) => JSON.stringify(files).replace(/kind: state.*?digest/g, '');

test.each([
  ['an iteration', 2, (root) => iterate(root, { key: 'k', impacts })],
  ['an iteration with a fold', 6, (root) => iterate(root, { key: 'k', impacts, ...withFold })],
  ['a new charter', 6, (root) => adopt(root, charterOf('The tests pass', 'Docs exist'), { key: 'k' })],
])('%s, repeated after a crash at any point, gives the same files and answer', (_, writes, step) => {
  const unharmed = startMemory();
  const answer = step(unharmed);
  const files = withoutRandomIds(graphFiles(unharmed));
  expect(step(unharmed)).toEqual(answer);
  for (let point = 0; point < 2 * writes; point++) {
    const root = startMemory();
    crash.after = point;
    expect(() => step(root)).toThrow('killed');
    expect(step(root)).toEqual(answer);
    expect(withoutRandomIds(graphFiles(root))).toBe(files);
    expect(checkMemory(root)).toEqual([]);
  }
});
