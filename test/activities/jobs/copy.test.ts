import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { copyCheckout } from '../../../activities/jobs/copy-checkout.ts';
import { keepOnlyOutputs } from '../../../activities/jobs/outputs.ts';
import { writeJson } from '../../../activities/store/files.ts';
import { jobPaths } from '../../../activities/store/job-paths.ts';
import { git, makeRepository, scratchFolder, writeFiles } from '../../support/scratch.ts';

const BUDGET = { files: 100, bytes: 1000 };
const LARGE = 'x'.repeat(2000);

async function copied(dir, jobs = scratchFolder()) {
  const paths = jobPaths(jobs, 'job');
  mkdirSync(paths.tree, { recursive: true });
  const manifest = await copyCheckout(dir, paths.tree, BUDGET);
  writeJson(paths.manifest, manifest);
  // As the job's first command does, so that a change has a later time.
  await sleep(20);
  return { paths, ...manifest, at: (path) => join(paths.tree, path) };
}

test('the copy has the work in progress and small ignored files, links large ones, and leaves out large builds', async () => {
  const root = scratchFolder();
  const dir = makeRepository(join(root, 'project'), {
    '.gitignore': '.env\ndata\ntarget\nnode_modules\nhome\n',
    'src/main.c': 'committed',
    'large.txt': LARGE,
  });
  git(dir, 'remote', 'add', 'origin', 'https://example.test/project.git');
  writeFiles(root, { 'shared.txt': 'shared' });
  writeFiles(dir, {
    ...{ 'src/main.c': 'edited', 'new.c': 'new', '.env': 'A=1' },
    ...{ 'data/set.bin': LARGE, 'target/app': LARGE, 'node_modules/lib/index.js': '' },
  });
  mkdirSync(join(dir, 'empty'));
  symlinkSync('../shared.txt', join(dir, 'beside'));
  symlinkSync(join(dir, 'new.c'), join(dir, 'absolute'));

  const { paths, linked, leftOut, at } = await copied(dir, join(dir, 'home'));
  writeFiles(dir, { 'src/main.c': 'later', 'new.c': 'later' });

  expect({ linked, leftOut }).toEqual({ linked: ['node_modules/', 'data/'], leftOut: ['target/'] });
  const read = ['src/main.c', 'new.c', '.env', 'beside', 'absolute', 'large.txt', 'data/set.bin'];
  expect(read.map((path) => readFileSync(at(path), 'utf8'))).toEqual([
    'edited',
    'new',
    'A=1',
    'shared',
    'new',
    LARGE,
    LARGE,
  ]);
  expect(lstatSync(at('large.txt')).isFile()).toBe(true);
  expect(statSync(at('.env')).mtimeMs).toBeCloseTo(statSync(join(dir, '.env')).mtimeMs, 0);
  expect(readdirSync(paths.tree)).toContain('empty');
  expect(readdirSync(paths.tree)).not.toContain('home');
  expect(git(paths.tree, 'rev-parse', 'HEAD')).toBe(git(dir, 'rev-parse', 'HEAD'));
  expect(git(paths.tree, 'diff', '--name-only')).toBe('src/main.c');
  expect(git(paths.tree, 'remote')).toBe('');
});

test('only what the job made or changed is kept, and nothing is removed through a link', async () => {
  const dir = scratchFolder();
  const elsewhere = scratchFolder();
  writeFiles(dir, { 'a/same.txt': 'same', 'a/changed.txt': 'old', 'b/same.txt': 'same', 'data/set.bin': LARGE });
  writeFiles(elsewhere, { 'same.txt': 'mine' });
  writeFileSync(Buffer.concat([Buffer.from(`${dir}/a/caf`), Buffer.of(0xe9)]), 'latin-1');
  const { paths, at } = await copied(dir);
  expect(readdirSync(at('a'))).toHaveLength(3);

  writeFiles(paths.tree, { 'a/changed.txt': 'new', 'data/index': '', 'runs/1/model': '', '.git/config': '' });
  rmSync(at('b'), { recursive: true });
  symlinkSync(elsewhere, at('b'));

  const outputs = ['a/changed.txt', 'b', 'data/index', 'runs/'];
  expect(await keepOnlyOutputs(paths)).toEqual(outputs);
  expect(await keepOnlyOutputs(paths)).toEqual(outputs);
  expect(readdirSync(paths.tree)).toEqual(['a', 'b', 'data', 'runs']);
  expect(readdirSync(at('a'))).toEqual(['changed.txt']);
  expect([readdirSync(elsewhere), readdirSync(join(dir, 'data'))]).toEqual([['same.txt'], ['set.bin']]);
});

test('a file that one caller is removing is no output to another', async () => {
  const dir = makeRepository(scratchFolder());
  writeFiles(dir, Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`src/${at}.c`, 'same'])));
  const { paths } = await copied(dir);
  writeFiles(paths.tree, { model: '' });

  const found = await Promise.all(Array.from({ length: 4 }, () => keepOnlyOutputs(paths)));

  expect(found).toEqual(Array(4).fill(['model']));
});
