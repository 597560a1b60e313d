import { createHash } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkMemory } from '../../../activities/memory/check.ts';
import { orient } from '../../../activities/memory/orient.ts';
import { claimOf, editGraph, graphFile, graphFiles, iterate, startMemory, testsPass } from '../../support/memory.ts';

const [RECORD, CLAIM, FOLD] = ['records/r-0002.md', 'claims/gap-tests-pass.md', 'folds/f-0001.json'];

/** An edit by someone who also mends the digest. */
const signed = (from, to) => (text) => {
  const [, head, body] = text.replace(from, to).split(/^---\n/m);
  const digest = createHash('sha256').update(body).digest('hex').slice(0, 16);
  return `---\n${head.replace(/digest: .*/, `digest: ${digest}`)}---\n${body}`;
};

test.each([
  ['does not start with a "---" line', RECORD, () => ''],
  ['no closing "---"', CLAIM, (text) => text.slice(0, 30)],
  ['is not YAML', RECORD, signed('title: ', 'title: "')],
  ['does not match the file name', RECORD, signed('id: r-0002', 'id: r-0009')],
  ['its kind is "record", expected "state"', CLAIM, signed('kind: state', 'kind: record')],
  ['digest does not match', RECORD, (text) => text.replace('It works', 'It flies')],
  ['digest does not match', CLAIM, (text) => `${text}More.\n`],
  ['declares no impact', RECORD, signed(/none: .*/, '')],
  ['its impact names "ghost"', RECORD, signed(/none: .*/, '- ghost — seen')],
  ['its parent is "r-0009"', RECORD, signed('[r-0001]', '[r-0009]')],
  ['own ancestor', RECORD, signed('[r-0001]', '[r-0002]')],
  ['own ancestor', CLAIM, signed('[root]', '[gap-tests-pass]')],
  ['its parent is "ghost"', CLAIM, signed('[root]', '[ghost]')],
  ['its status is "done"', CLAIM, signed('status: open', 'status: done')],
  ['it has no status', CLAIM, signed('status: open\nparents: [root]', 'parents: [gap-fast]')],
  ['cites no record', CLAIM, signed(/- r-0001.*/, '')],
  ['it cites "r-0009"', CLAIM, signed('Not met', '[rec: r-0009]')],
  ['is not JSON', FOLD, () => '{'],
  ['list of ids', FOLD, () => '[]'],
  ['it folds "r-0009"', FOLD, (text) => text.replace('r-0001', 'r-0009')],
])('the check says once that a file "%s" (%s), and the loop goes on without losing it', (cause, path, edit) => {
  const root = startMemory();
  iterate(root);
  editGraph(root, path, edit);
  expect(checkMemory(root)).toEqual([expect.stringMatching(`^.ouroboros/graph/${path}: .*${cause}`)]);

  const damaged = graphFiles(root)[path];
  expect(orient(root, 8000)).toContain('gap-fast');
  expect(iterate(root, { criteria: [testsPass] })).toMatchObject({ record: 'r-0003', fold: { id: 'f-0002' } });
  expect(claimOf(root, 'gap-tests-pass').status).toBe('working');
  if (path !== CLAIM) expect(graphFiles(root)[path]).toBe(damaged);
});

test.each([
  ['unreadable', () => 'my notes'],
  ['edited', (text) => `${text}My notes.\n`],
])('an %s claim that the loop must write is set aside, and the loop says so', (_, edit) => {
  const root = startMemory();
  editGraph(root, CLAIM, edit);
  const damaged = graphFiles(root)[CLAIM];
  const kept = 'damaged/gap-tests-pass.before-f-0002.md';
  expect(iterate(root, { criteria: [testsPass] }).mended).toEqual([expect.stringContaining(kept)]);
  expect(graphFiles(root)[kept]).toBe(damaged);
  expect(checkMemory(root)).toEqual([]);
});

test('a misnamed file and a missing one are faults', () => {
  const root = startMemory();
  cpSync(graphFile(root, 'records/r-0001.md'), graphFile(root, 'records/r-0001 copy.md'));
  rmSync(graphFile(root, CLAIM));
  expect(checkMemory(root)).toEqual([
    '.ouroboros/graph/records/r-0001 copy.md: a record is named like r-0001.md',
    '.ouroboros/graph/folds/f-0001.json: it wrote "gap-tests-pass", which is not a claim',
  ]);
});
