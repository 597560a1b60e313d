import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { claimOf, editGraph, graphFiles, startMemory } from '../../support/memory.ts';
import { git, makeRepository, scratchFolder } from '../../support/scratch.ts';

const CLI = fileURLToPath(new URL('../../../dist/ouroboros.js', import.meta.url));

function mem(cwd, args, { input = 'It hung.', role = '' } = {}) {
  const env = { PATH: process.env.PATH, OUROBOROS_ROLE: role };
  return spawnSync(process.execPath, [CLI, 'mem', ...args], { cwd, env, input, encoding: 'utf8' });
}

const record = (...args) => ['record', '--title', 'Dead end: regex', '--body', '-', ...args];

test('a person records, folds and reads the memory from any folder of the checkout', () => {
  const root = makeRepository(scratchFolder(), {
    'src/note.md': '\ufeff## What\r\n\r\nA.\r\n\r\n## Result\r\n\r\nIt hung.',
  });
  const cwd = join(root, 'src');
  expect(mem(cwd, record('--new', 'lexer: by hand', '--body', 'note.md')).stdout).toMatch(/^r-0001 written/);
  expect(mem(cwd, ['fold']).stdout).toBe('1 unfolded record\n- `r-0001` Dead end: regex\n  - NEW lexer — by hand\n');

  const claims = [{ new: 'lexer', title: 'Lexer', status: 'broken', current: 'See [rec: r-0001].' }];
  const input = JSON.stringify({ claims, folded: ['r-0001'] });
  expect(mem(cwd, ['fold', '--apply', '-'], { input }).stdout).toBe('f-0001 folded 1 record and wrote 1 claim\n');
  expect(claimOf(root, 'lexer').negative).toBe('- Dead end: regex — It hung. [rec: r-0001]');
  expect(mem(cwd, ['show', 'r-0001']).stdout).toContain(`- commit: ${git(root, 'rev-parse', '--short=12', 'HEAD')}`);
  expect(mem(cwd, ['orient'], { role: 'actor' }).stdout).toContain('[broken] `lexer` Lexer');
  expect(mem(cwd, ['check'], { role: 'critic' })).toMatchObject({
    status: 0,
    stdout: 'ok: 1 record, 1 claim, 1 fold\n',
  });

  const files = graphFiles(root);
  editGraph(root, 'STATE.md', () => 'scribbles');
  mem(cwd, ['render']);
  expect(graphFiles(root)).toEqual(files);
  editGraph(root, 'records/r-0001.md', (text) => `${text}More.`);
  expect(mem(cwd, ['check'])).toMatchObject({ status: 1, stdout: expect.stringContaining('r-0001.md: its digest') });
});

test.each([
  ['declares no impact', record()],
  ['"ghost" is not a claim[^]*"gap-fast" already exists', record('--impact', 'ghost: x', '--new', 'gap-fast: x')],
  ['--none cannot go with[^]*the parent "r-0009"', record('--none', 'x', '--new', 'a: x', '--parent', 'r-0009')],
  ['expects "name: what changed"', record('--impact', 'gap-fast')],
  ['"nowhere.md" cannot be used', record('--none', 'x', '--body', 'nowhere.md')],
  ['is not JSON', ['fold', '--apply', '-']],
  ['no such claim', ['fold', '--apply', '-'], { input: '{"claims":[{"slug":"gap-fast"},{"slug":"b"}],"folded":[]}' }],
  ['no record, claim or fold is named', ['show', '../STATE']],
  ['the actor may not run "mem check"', ['check'], { role: 'actor' }],
  ['the critic may not run "mem render"', ['render'], { role: 'critic' }],
  ['the scribe may not run "mem record"', record('--none', 'x'), { role: 'scribe' }],
])('bad input exits 2 and writes nothing: %s', (message, args, options) => {
  const root = startMemory();
  const before = graphFiles(root);
  expect(mem(root, args, options)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(graphFiles(root)).toEqual(before);
});
