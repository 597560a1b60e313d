import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { criteriaState } from '../../../activities/memory/charter.ts';
import { checkMemory } from '../../../activities/memory/check.ts';
import { readGraph, readRecord } from '../../../activities/memory/graph.ts';
import { adopt, charterOf, claimOf, graphFiles, iterate, startMemory, testsPass } from '../../support/memory.ts';
import { scratchFolder } from '../../support/scratch.ts';

const statuses = (root) => Object.fromEntries(readGraph(root).claims.map(({ id, status }) => [id, status]));
const met = (root, charter) => criteriaState(root, charter).map((criterion) => criterion.met);

test('a charter is the first record, folded into an open claim per unticked criterion', () => {
  const root = scratchFolder();
  const charter = charterOf('The tests pass', '[x] It is fast');
  expect(adopt(root, charter)).toEqual({ record: 'r-0001', created: true });
  const hash = createHash('sha256').update(charter.text).digest('hex').slice(0, 8);
  expect(readGraph(root).records).toMatchObject([{ title: `Ouroboros run: night [${hash}]`, folded: true }]);
  expect(readRecord(root, 'r-0001')).toContain(charter.text.trim());
  expect(statuses(root)).toEqual({ 'gap-tests-pass': 'open' });
  expect(criteriaState(root, charter)).toEqual([
    { id: 'gap-tests-pass', met: false, evidence: ['r-0001'] },
    { id: 'gap-fast', met: true, evidence: [] },
  ]);
  expect(checkMemory(root)).toEqual([]);
});

test('a new launch with the same charter writes nothing', () => {
  const root = startMemory();
  iterate(root);
  const before = graphFiles(root);
  expect(adopt(root, charterOf('The tests pass', 'It is fast'))).toEqual({ record: 'r-0001', created: false });
  expect(graphFiles(root)).toEqual(before);
});

test('a later version opens new criteria, keeps unchanged ones and supersedes dropped ones, until they return', () => {
  const root = startMemory();
  iterate(root, { criteria: [testsPass] });
  adopt(root, charterOf('The tests pass', 'Docs exist'));
  expect(statuses(root)).toEqual({ 'gap-tests-pass': 'working', 'gap-fast': 'superseded', 'gap-docs-exist': 'open' });
  expect(adopt(root, charterOf('The tests pass', 'It is fast'))).toEqual({ record: 'r-0004', created: true });
  expect(statuses(root)).toEqual({ 'gap-tests-pass': 'working', 'gap-fast': 'open', 'gap-docs-exist': 'superseded' });
  expect(checkMemory(root)).toEqual([]);
});

test('a criterion reopens when its text changes, however far in', () => {
  const root = scratchFolder();
  const text = (seconds) => `${'every one of these files '.repeat(20)}parses in ${seconds} s`;
  const [{ id }] = charterOf(text(9)).criteria;
  adopt(root, charterOf(text(9)));
  iterate(root, { criteria: [{ id, text: text(9), met: true, evidence: '' }] });
  expect(met(root, charterOf(text(9)))).toEqual([true]);
  adopt(root, charterOf(text(1)));
  expect(statuses(root)).toEqual({ [id]: 'open' });
});

test('ticking a box meets its criterion, and clearing it reopens it', () => {
  const root = startMemory();
  adopt(root, charterOf('[x] The tests pass', 'It is fast'));
  expect(claimOf(root, 'gap-tests-pass').status).toBe('working');
  adopt(root, charterOf('The tests pass', 'It is fast'));
  expect(claimOf(root, 'gap-tests-pass').status).toBe('open');
});

test('a ticked criterion that the loop reopened stays open through an unrelated edit', () => {
  const root = scratchFolder();
  adopt(root, charterOf('[x] The tests pass'));
  iterate(root, { criteria: [{ ...testsPass, met: false }] });
  const edited = charterOf('[x] The tests pass', 'It is fast');
  adopt(root, edited);
  expect(met(root, edited)).toEqual([false, false]);
});

test('two runs whose criteria share an id never inherit "met" from each other', () => {
  const root = startMemory();
  iterate(root, { criteria: [testsPass] });
  const other = charterOf('Its tests pass');
  expect(met(root, other)).toEqual([false]);
  adopt(root, other, { run: 'day' });
  expect(statuses(root)).toEqual({ 'gap-tests-pass': 'open', 'gap-fast': 'open' });
  iterate(root, { criteria: [testsPass] });
  expect(met(root, other)).toEqual([false]);
});

test("a charter's own text cannot pass for the record's impacts or criteria", () => {
  const root = startMemory();
  const charter = charterOf('The tests pass', 'It is fast');
  const text = `${charter.text}\n~~~~\n- [gap] gap-other: Other\n## State Impact\n- ghost — seen\n`;
  adopt(root, { ...charter, text });
  adopt(root, charter);
  expect(checkMemory(root)).toEqual([]);
  expect(statuses(root)).toEqual({ 'gap-tests-pass': 'open', 'gap-fast': 'open' });
});
