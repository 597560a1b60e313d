import { appendFileSync, cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { scratchHome } from '../../support/host.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { workspace } from './workspace.ts';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const LEFT_OUT = /^(node_modules|dist|test|\.git)$/;

test('the file and the line in CONTRIBUTING.md make a flow that the CLI lists, checks and runs', async () => {
  const docs = readFileSync(join(ROOT, 'CONTRIBUTING.md'), 'utf8');
  const [file, line] = [...docs.matchAll(/```ts\n(.*?)```/gs)].map(([, code]) => code);
  const copy = scratchFolder();
  cpSync(ROOT, copy, { recursive: true, filter: (path) => !LEFT_OUT.test(relative(ROOT, path)) });
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  writeFiles(copy, { 'core/flows/tidy-ralph.ts': file });
  appendFileSync(join(copy, 'core/flows/all.ts'), line);
  await execa(process.execPath, ['scripts/build.mjs'], { cwd: copy });
  const loop = workspace(undefined, { home: scratchHome() });
  const exec = (...args) => loop.attempt(['exec', ...args], { cli: join(copy, 'dist/ouroboros.js') });
  const tidy = ['-f', 'tidy_ralph', '-a', 'claude', '--max-iterations', '2', 'Go.', '--tidy-every'];

  expect((await exec('--help')).stdout).toMatch(/--tidy-every.*tidy_ralph +ralph_loop, with a round of cleaning/s);
  expect(await exec(...tidy, 'often')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('whole number') });
  expect((await exec(...tidy, '2')).exitCode).toBe(0);
  expect(loop.claude.calls().map(({ prompt }) => prompt)).toEqual([
    'Go.',
    expect.stringMatching(/^Add nothing.*Go\.$/s),
  ]);
});
