import { expect, test } from 'vitest';
import { readRecord } from '../../../activities/memory/graph.ts';
import { actorView, criticView, orient, recordsToFold, scribeView } from '../../../activities/memory/orient.ts';
import { iterate, startMemory } from '../../support/memory.ts';
import { scratchFolder } from '../../support/scratch.ts';

const told = { criteria: [] };
const deadEnd = { title: 'Use a regex', failure: { kind: 'dead_end', reason: 'it backtracks' } };

test('a checkout with no memory has an empty state', () => {
  expect(orient(scratchFolder(), 4000)).toContain('Nothing is open, broken or blocked.');
});

test.each([false, true])('a dead end reaches the actor and the critic once (folded: %s)', (foldDue) => {
  const root = startMemory();
  iterate(root, { ...deadEnd, foldDue });
  for (let n = 0; n < 10; n++) iterate(root, { foldDue });
  for (const view of [orient, actorView, criticView, scribeView]) {
    expect(view(root, 8000, told).match(/Use a regex — Rejected: it backtracks.*\[rec: r-0002\]/g)).toHaveLength(1);
  }
});

test('a large memory fits any room, keeps the criteria and the last dead end, and says what it left out', () => {
  const root = startMemory();
  const long = 'Much to say. '.repeat(200);
  const claims = Array.from({ length: 40 }, (_, n) => ({
    new: `c-${n}`,
    status: 'open',
    current: long,
    negative: long,
  }));
  iterate(root, { foldDue: true, fold: { claims, folded: [] } });
  iterate(root, deadEnd);
  for (const room of [0, 300, 2000, 6000, 20_000]) {
    for (const view of [orient, actorView, criticView, scribeView])
      expect(view(root, room, told, true).length).toBeLessThanOrEqual(room);
  }
  for (const room of [2000, 6000]) {
    const text = orient(root, room);
    expect(text).toContain('`gap-tests-pass` The tests pass');
    expect(text).toContain('Use a regex — Rejected: it backtracks');
    expect(text).toMatch(/- … \d+ more: `ouroboros mem show`/);
    expect(text.length).toBeGreaterThan(room * 0.8);
  }
  expect(orient(root, 20_000).match(/`c-\d+` c \d+ — Much to say/g)).toHaveLength(40);
});

test('a scribe is told the claims, the records to fold and the id of its own', () => {
  const root = startMemory();
  iterate(root);
  const brief = scribeView(root, 4000, told, true);
  expect(recordsToFold(root)).toEqual(['r-0002', 'r-0003']);
  expect(brief).toContain('`r-0002` Add a lexer');
  expect(scribeView(root, 4000, told, false)).not.toContain('Unfolded');
  expect(brief).toContain('[open] `gap-fast`');
});

test('only a record can be read as one', () => {
  const root = startMemory();
  expect(['../claims/gap-fast', 'r-0009'].map((id) => readRecord(root, id))).toEqual([null, null]);
});
