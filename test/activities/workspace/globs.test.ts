import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { copyPrivateFiles } from '../../../activities/workspace/branch/copy-private-files.ts';
import { hashProduct } from '../../../activities/workspace/diff/work-summary.ts';
import { matching } from '../../../activities/workspace/git/paths.ts';
import { git, makeRepository, scratchFolder, writeFiles } from '../../support/scratch.ts';

const charterPath = '.ouroboros/goal.md';
const PATHS = ['README.md', 'packages/a/index.js', 'packages/a/test/a.js', 'packages/b/index.js', '!x'];

test.each([
  [
    ['**', '!packages/a/**'],
    ['README.md', 'packages/b/index.js', '!x'],
  ],
  [
    ['packages', '!/packages/a/', '**/test'],
    ['packages/a/test/a.js', 'packages/b/index.js'],
  ],
  [['!packages/a', 'packages'], PATHS.slice(1, 4)],
  [['!packages/a', '!'], []],
  [['./!x'], ['!x']],
  [['packages/!(a)'], ['packages/b/index.js']],
])('the last of %j that matches decides', (globs, matched) => {
  expect(PATHS.filter(matching(globs))).toEqual(matched);
});

test('an exception in a bookkeeping folder is product', async () => {
  const dir = makeRepository(scratchFolder(), { 'docs/notes.md': '1', 'docs/api.md': '1' });
  const after = (files) => {
    writeFiles(dir, files);
    git(dir, 'commit', '-qam', 'Change', '--allow-empty');
    return hashProduct({ dir, charterPath, bookkeeping: ['docs', '!docs/api.md'] }, 'HEAD');
  };
  const before = await after({});
  expect(await after({ 'docs/notes.md': '2' })).toBe(before);
  expect(await after({ 'docs/api.md': '2' })).not.toBe(before);
});

test('a worktree gets no exception, by its name or its path, even from a folder that is copied', async () => {
  const dir = makeRepository(scratchFolder(), { '.gitignore': '.env*\ndata/\n', 'a/x': '', 'b/x': '' });
  const wanted = ['.env', 'a/.env', 'data/small.csv', 'data/raw/keep.csv'];
  const all = [...wanted, 'a/.env.production', 'b/.env', 'data/huge.bin', 'data/raw/other.csv'];
  writeFiles(dir, Object.fromEntries(all.map((path) => [path, 'x'])));
  const target = join(scratchFolder(), 'worktree');
  const globs = ['.env*', '!.env.production', '!b/.env', 'data', '!*.bin', '!data/raw', 'data/raw/keep.csv'];
  await copyPrivateFiles({ dir, charterPath }, target, globs);
  expect(all.filter((path) => existsSync(join(target, path)))).toEqual(wanted);
});
