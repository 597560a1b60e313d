import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { checkMemory } from '../../../activities/memory/check.ts';
import { readRecord } from '../../../activities/memory/graph.ts';
import { foldProblems, unfoldedCount } from '../../../activities/memory/iteration.ts';
import { claimOf, graphFiles, iterate, startMemory, testsPass } from '../../support/memory.ts';

const lexer = { new: 'lexer', title: 'The lexer', status: 'open', current: 'Half done.', cites: ['r-0002'] };
const folding = (...claims) => ({ foldDue: true, fold: { claims, folded: [] } });

test('an iteration is one record in the documented format, left unfolded until a fold is due', () => {
  const root = startMemory();
  const answer = iterate(root, { title: "It's: #1", impacts: [{ claim: 'gap-fast', change: 'twice\nas fast' }] });
  expect(answer).toEqual({ record: 'r-0002', title: "It's: #1", fold: null, frontierMoved: false, mended: [] });
  const [, head, body] = readRecord(root, 'r-0002').split(/^---\n/m);
  expect(Object.entries(parse(head))).toEqual([
    ['id', 'r-0002'],
    ['kind', 'record'],
    ['title', "It's: #1"],
    ['parents', ['r-0001']],
    ['at', '2026-10-18T00:00:00Z'],
    ['node_id', expect.stringMatching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/)],
    ['digest', createHash('sha256').update(body).digest('hex').slice(0, 16)],
  ]);
  expect(body.match(/^## .*/gm).join()).toBe('## What,## Why,## Method,## Result,## Recorded,## State Impact');
  expect(body).toMatch(/- commit: 0123456789ab\n\n## State Impact\n\n- gap-fast — twice as fast\n$/);
  expect(unfoldedCount(root)).toBe(1);
  expect(graphFiles(root)['STATE.md']).toContain("`r-0002` It's: #1");
});

test("a scribe's fold is applied as written, a parent after its child included", () => {
  const root = startMemory();
  const claims = [
    { ...lexer, parent: 'parser' },
    { new: 'parser', title: 'Parser', component: true },
  ];
  const fold = { claims, folded: ['r-0002'] };
  expect(foldProblems(root, fold)).toEqual([]);
  const answer = iterate(root, { foldDue: true, fold });
  expect(answer).toMatchObject({ fold: { id: 'f-0002', folded: ['r-0002'] }, frontierMoved: false, mended: [] });
  expect(claimOf(root, 'lexer')).toMatchObject({ status: 'open', parents: ['parser'], current: 'Half done.' });
  expect(claimOf(root, 'parser').status).toBeNull();
  expect(unfoldedCount(root)).toBe(0);
});

test('a due fold that is missing is made from the impacts, and claims nothing works', () => {
  const root = startMemory();
  iterate(root, { impacts: [{ claim: 'Error Recovery', change: 'is missing' }] });
  const answer = iterate(root, { impacts: [{ claim: 'gap-fast', change: 'now 2 s' }], foldDue: true });
  expect(answer).toMatchObject({ fold: { folded: ['r-0002', 'r-0003'] }, mended: ['2 records folded mechanically'] });
  expect(claimOf(root, 'error-recovery')).toMatchObject({ status: 'open', cites: ['r-0002'] });
  expect(claimOf(root, 'gap-fast')).toMatchObject({ status: 'open', current: expect.stringContaining('now 2 s') });
});

test('an impact on a mistyped criterion opens no claim', () => {
  const root = startMemory();
  const { mended } = iterate(root, { impacts: [{ claim: 'gap-fastt', change: 'now 2 s' }], foldDue: true });
  expect(mended).toContain('the impact on "gap-fastt" was left out: it names no claim');
  expect(claimOf(root, 'gap-fastt')).toBeUndefined();
});

test("only the loop changes a criterion's status, and that folds at once", () => {
  const root = startMemory();
  const cheat = iterate(root, folding({ slug: 'gap-tests-pass', status: 'working', title: 'x', current: 'Nearly.' }));
  expect(cheat.frontierMoved).toBe(false);
  expect(claimOf(root, 'gap-tests-pass')).toMatchObject({ status: 'open', title: testsPass.text, current: 'Nearly.' });
  expect(iterate(root, { criteria: [testsPass] })).toMatchObject({ fold: { id: 'f-0003' }, frontierMoved: true });
  expect(claimOf(root, 'gap-tests-pass')).toMatchObject({ status: 'working', current: 'Met: npm test exits 0' });
});

test('closing a frontier claim is movement; adding one and shelving a unit are not', () => {
  const root = startMemory();
  expect(iterate(root, folding(lexer)).frontierMoved).toBe(false);
  expect(iterate(root, { shelved: { title: 'Use SIMD', reason: 'rejected three times' } }).frontierMoved).toBe(false);
  expect(claimOf(root, 'shelved-use-simd')).toMatchObject({ status: 'blocked', cites: ['r-0003'] });
  expect(iterate(root, folding({ slug: 'lexer', status: 'working' })).frontierMoved).toBe(true);
});

test('a dead end becomes negative knowledge, which no later scribe can take away', () => {
  const root = startMemory();
  const impacts = [{ claim: 'gap-fast', change: 'none' }];
  const { title } = iterate(root, {
    title: 'Dead end: regex',
    failure: { kind: 'dead_end', reason: 'it hangs' },
    impacts,
    foldDue: true,
  });
  expect(title).toBe('Dead end: regex');
  iterate(root, folding({ slug: 'gap-fast', negative: '' }));
  iterate(root, folding({ slug: 'gap-fast', negative: 'Threads do not help.' }));
  expect(claimOf(root, 'gap-fast').negative).toBe(
    '- Dead end: regex — Rejected: it hangs It works. [rec: r-0002]\n- Threads do not help.',
  );
});

test('a claim stays bounded, keeping its latest entries and its first evidence', () => {
  const root = startMemory();
  for (let n = 0; n < 60; n++) {
    const impacts = [{ claim: 'gap-fast', change: `try ${n} ${'x'.repeat(600)}` }];
    iterate(root, {
      impacts,
      failure: n % 2 ? { kind: 'dead_end', reason: `no ${n} ${'y'.repeat(600)}` } : null,
      foldDue: n % 3 === 2,
    });
  }
  const { current, negative, cites } = claimOf(root, 'gap-fast');
  expect(current.match(/try \d+/g)).toEqual(['try 50', 'try 52', 'try 54', 'try 56', 'try 58']);
  expect(negative.length).toBeLessThanOrEqual(8000);
  expect(negative).toMatch(/^_\(Older entries.*no 59/s);
  expect(cites).toContain('r-0001');
  expect(graphFiles(root)['claims/gap-fast.md'].match(/^- r-/gm)).toHaveLength(30);
  expect(checkMemory(root)).toEqual([]);
});

test.each([
  ['must be an object with two lists', 'done'],
  ['there is no such claim', [{ slug: 'ghost' }]],
  ['it already exists', [{ ...lexer, new: 'gap-fast' }]],
  ['lower-case words', [{ ...lexer, new: '../Lexer' }]],
  ['claims[0].status', [{ ...lexer, status: 'done' }]],
  ['unknown key "curent"', [{ ...lexer, curent: 'x' }]],
  ['cites "r-0003", which is not a record', [{ ...lexer, current: 'See [rec: r-0003].' }]],
  ['at least one record', [{ ...lexer, cites: [] }]],
  ['its own ancestor', [{ ...lexer, parent: 'lexer' }]],
  ['"r-0001" is already folded', { claims: [], folded: ['r-0001'] }],
])('a scribe is told: %s', (problem, given) => {
  const fold = Array.isArray(given) ? { claims: given, folded: [] } : given;
  expect(foldProblems(startMemory(), fold)).toContainEqual(expect.stringContaining(problem));
});
