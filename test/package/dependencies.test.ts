import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { scratchFolder, writeFiles } from '../support/scratch.ts';

const SCRIPT = fileURLToPath(new URL('../../scripts/dependencies.mjs', import.meta.url));
const lock = (packages) => JSON.stringify({ packages });
const WANTED = {
  '': {},
  'node_modules/a': { version: '2.0.0' },
  'node_modules/mac': { version: '1.0.0', optional: true },
};

test.each([
  ['missing', null, true],
  ['of another version', { 'node_modules/a': { version: '1.0.0' } }, true],
  ['incomplete', {}, true],
  ['as the lock file says, less those of other platforms', { 'node_modules/a': { version: '2.0.0' } }, false],
  ['a link to another checkout’s', 'link', false],
])('when the dependencies are %s', async (_, installed, installs) => {
  const cwd = scratchFolder();
  writeFiles(cwd, { 'package-lock.json': lock(WANTED), 'bin/npm': '#!/bin/sh\n: > called\n' });
  chmodSync(join(cwd, 'bin/npm'), 0o755);
  if (installed === 'link') symlinkSync(scratchFolder(), join(cwd, 'node_modules'));
  else if (installed) writeFiles(cwd, { 'node_modules/.package-lock.json': lock(installed) });

  await execa(process.execPath, [SCRIPT], { cwd, env: { PATH: join(cwd, 'bin') } });

  expect(existsSync(join(cwd, 'called'))).toBe(installs);
});
