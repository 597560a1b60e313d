import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git } from '../../../activities/workspace/git/command.ts';
import { damagedObjects } from '../../../activities/workspace/git/objects.ts';
import { scratchFolder } from '../../support/scratch.ts';

test("a repository's objects are searched once, and again from an earlier time or after a failure", async () => {
  const root = scratchFolder();
  await git(root, ['init', '--quiet']);
  const id = await git(root, ['hash-object', '-w', '--stdin'], { input: 'text' });
  const [folder, path] = [join(root, '.git'), `objects/${id.slice(0, 2)}/${id.slice(2)}`];
  expect(await damagedObjects(folder, 2000)).toEqual([]);

  chmodSync(join(folder, path), 0o644);
  writeFileSync(join(folder, path), Buffer.alloc(20));
  expect(await damagedObjects(folder, 3000)).toEqual([]);
  expect(await damagedObjects(folder, 1000)).toEqual([path]);
  expect(await damagedObjects(folder, 0)).toEqual([path]);
});
