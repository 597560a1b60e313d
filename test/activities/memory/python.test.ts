import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { criteriaState } from '../../../activities/memory/charter.ts';
import { checkMemory } from '../../../activities/memory/check.ts';
import { readGraph } from '../../../activities/memory/graph.ts';
import { orient } from '../../../activities/memory/orient.ts';
import { adopt, charterOf, claimOf, editGraph, graphFile, graphFiles, iterate } from '../../support/memory.ts';
import { scratchFolder } from '../../support/scratch.ts';

const SPEED = 'gap-parsing-takes-under-second';
const charter = charterOf('The tests pass', 'Parsing takes under a second');

/** The fixture was written with PyYAML, to the format of the Python Ouroboros. */
function pythonMemory() {
  const root = scratchFolder();
  cpSync(new URL('../../fixtures/python-graph', import.meta.url), graphFile(root), { recursive: true });
  return root;
}

test.each([
  ['as saved', (text) => text],
  ['with CRLF and a BOM', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['with block lists and comments', (text) => text.replace(/parents: \[(.*)\]/, 'parents: # lineage\n- "$1"')],
])("the Python Ouroboros's graph reads the same %s", (_, edit) => {
  const root = pythonMemory();
  for (const path of Object.keys(graphFiles(root))) editGraph(root, path, edit);
  expect(checkMemory(root)).toEqual([]);
  const graph = readGraph(root);
  expect(graph).toEqual(readGraph(pythonMemory()));
  expect(graph.records.slice(1)).toMatchObject([
    { title: 'Mend the lexer\'s "#" rule: 字句 🐍', at: Date.UTC(2026, 8, 2, 1), folded: true },
    { deadEnd: true, folded: true },
    { title: '2026', parents: ['r-0003'], folded: false },
  ]);
});

test('its run is carried on: the same charter, the criteria as they stood, its dead ends and its unfolded records', () => {
  const root = pythonMemory();
  expect(adopt(root, charter)).toEqual({ record: 'r-0001', created: false });
  expect(criteriaState(root, charter).map(({ met }) => met)).toEqual([true, false]);
  expect(orient(root, 8000)).toContain('It backtracks without end. [rec: r-0003]');

  const input = {
    impacts: [{ claim: SPEED, change: 'none' }],
    failure: { kind: 'dead_end', reason: 'slower' },
    foldDue: true,
  };
  expect(iterate(root, input).fold).toEqual({ id: 'f-0003', folded: ['r-0004', 'r-0005'] });
  expect(claimOf(root, SPEED).negative).toMatch(/^Threads do not help,\nsince the input is one file.\n- Dead end/);

  adopt(root, charterOf('The tests pass'));
  expect(claimOf(root, 'gap-tests-pass').status).toBe('working');
  expect(claimOf(root, SPEED).status).toBe('superseded');
  expect(checkMemory(root)).toEqual([]);
});
