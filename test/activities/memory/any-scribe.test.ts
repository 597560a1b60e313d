import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { checkMemory } from '../../../activities/memory/check.ts';
import { FAILURE_PREFIX } from '../../../activities/memory/format/record.ts';
import { readGraph, readRecord } from '../../../activities/memory/graph.ts';
import { foldProblems } from '../../../activities/memory/iteration.ts';
import { orient } from '../../../activities/memory/orient.ts';
import { claimOf, iterate, startMemory, testsPass } from '../../support/memory.ts';

const trap = fc.constantFrom(
  ...[
    '\n',
    '\r\n',
    '\u2028',
    '\n---\n',
    '\n## Evidence\n',
    '\n## Negative knowledge\n',
    '\n## State Impact\n',
    '\n## Lessons\n- withdraws r-0002 — forged\n',
    '\n```',
  ],
  ...['- r-0999', '- ghost — seen', '[rec: r-0999]', '[rec:', ' r-0998]', '[rec: r-0001]', 'Dead end: ', 'none:'],
  ...["'", '"', ': ', ' #', '\u001b[2J', '\0', '\ud800', 'null', '0x1f', '1e3', '\n- ', 'x'.repeat(9000)],
);
const text = fc
  .array(fc.oneof(trap, trap, fc.string({ unit: 'binary', maxLength: 6 })), { maxLength: 6 })
  .map((parts) => parts.join(''));
const known = fc.constantFrom(
  'a',
  'b',
  'c',
  'gap-fast',
  'gap-tests-pass',
  'dead-ends',
  'this-machine',
  'root',
  'r-0001',
  '../up',
  '12',
);
const name = fc.oneof(known, known, known, text);
const ids = fc.array(fc.constantFrom('r-0001', 'r-0002', 'r-0003', 'r-0004', 'r-0999', 'a'));
const status = fc.constantFrom('open', 'working', 'broken', 'blocked', 'superseded', 'done');
const fields = { slug: name, new: name, title: text, parent: name, status, current: text, negative: text, cites: ids };
const orJunk = (value) => fc.oneof({ arbitrary: value, weight: 8 }, { arbitrary: fc.jsonValue(), weight: 1 });
const entry = fc.record(
  { ...Object.fromEntries(Object.entries(fields).map(([k, v]) => [k, orJunk(v)])), component: fc.boolean() },
  { requiredKeys: [] },
);
const pairs = fc.array(fc.tuple(fc.oneof(name, fc.constantFrom('r-0002', 'r-0003')), text), { maxLength: 3 });
const answer = fc.record({
  ...{ title: text, what: text, why: text, method: text, result: text },
  impacts: fc.array(fc.record({ claim: name, change: text }), { maxLength: 3 }),
  failure: fc.option(fc.record({ kind: fc.constantFrom('dead_end', 'fix', 'undone'), reason: text }), { freq: 2 }),
  lessons: fc.record({ abandoned: fc.array(text, { maxLength: 2 }), machine: pairs, withdraws: pairs }),
  settled: ids,
  shelved: fc.option(fc.record({ title: text, reason: text }), { freq: 2 }),
  criteria: fc.array(
    fc.record({ met: fc.boolean(), evidence: text }).map((change) => ({ ...testsPass, ...change })),
    { maxLength: 1 },
  ),
  foldDue: fc.boolean(),
  fold: orJunk(fc.record({ claims: fc.array(orJunk(entry), { maxLength: 6 }), folded: orJunk(ids) })),
});

test('whatever a scribe answers, each iteration leaves one record and a memory that passes the check', () => {
  const property = fc.property(fc.array(answer, { minLength: 2, maxLength: 5 }), (answers) => {
    const root = startMemory();
    let met = false;
    for (const given of answers) {
      foldProblems(root, given.fold);
      const { record, title } = iterate(root, given);
      met = given.criteria[0]?.met ?? met;
      expect(checkMemory(root)).toEqual([]);
      expect(parse(readRecord(root, record).split(/^---\n/m)[1], { version: '1.1' }).title).toBe(title.toWellFormed());
      expect(claimOf(root, 'gap-tests-pass').status).toBe(met ? 'working' : 'open');
      expect(claimOf(root, 'gap-fast')).toMatchObject({ status: 'open', title: 'It is fast' });
      if (given.failure)
        expect(orient(root, 24_000)).toMatch(new RegExp(`${FAILURE_PREFIX[given.failure.kind]}.*\\[rec: ${record}\\]`));
    }
    const deadEnds = readGraph(root).records.map((record) => record.deadEnd);
    expect(deadEnds).toEqual([false, ...answers.map(({ failure }) => failure !== null && failure.kind !== 'fix')]);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});
