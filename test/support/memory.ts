import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { recordCharter } from '../../activities/memory/charter.ts';
import { readGraph } from '../../activities/memory/graph.ts';
import { recordIteration } from '../../activities/memory/iteration.ts';
import { parseCharter } from '../../core/charter/parse.ts';
import { scratchFolder } from './scratch.ts';

const provenance = { at: Date.UTC(2026, 9, 18), branch: 'ouroboros/night', commit: '0123456789ab' };
let steps = 0;

export function charterOf(...criteria) {
  const boxes = criteria.map((text) => (text.startsWith('[') ? `- ${text}` : `- [ ] ${text}`));
  return parseCharter(
    `# Goal: parser\n\n## Mission\n\nA quick parser.\n\n## Done criteria\n\n${boxes.join('\n')}\n`,
    'goal.md',
  );
}

export function adopt(root, charter, input = {}) {
  return recordCharter(root, { ...provenance, run: 'night', key: `launch/${++steps}`, charter, ...input });
}

/** A memory whose charter has the criteria `gap-tests-pass` and `gap-fast`. */
export function startMemory(root = scratchFolder()) {
  adopt(root, charterOf('The tests pass', 'It is fast'), { key: 'start' });
  return root;
}

export function iterate(root, input = {}) {
  return recordIteration(root, {
    ...provenance,
    key: `launch/${++steps}`,
    title: 'Add a lexer',
    what: 'A lexer.',
    why: 'The parser needs tokens.',
    method: 'By hand.',
    result: 'It works.',
    impacts: [],
    failure: null,
    lessons: { abandoned: [], machine: [], withdraws: [] },
    settled: [],
    criteria: [],
    criterionIds: ['gap-tests-pass', 'gap-fast'],
    shelved: null,
    foldDue: false,
    fold: null,
    ...input,
  });
}

export const testsPass = { id: 'gap-tests-pass', text: 'The tests pass', met: true, evidence: 'npm test exits 0' };

export function claimOf(root, id) {
  return readGraph(root).claims.find((claim) => claim.id === id);
}

export function graphFile(root, path = '') {
  return join(root, '.ouroboros/graph', path);
}

export function editGraph(root, path, edit) {
  writeFileSync(graphFile(root, path), edit(readFileSync(graphFile(root, path), 'utf8')));
}

/** Every file of the memory, by path. */
export function graphFiles(root) {
  const entries = readdirSync(graphFile(root), { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(files.map((file) => [relative(graphFile(root), file), readFileSync(file, 'utf8')]));
}
