import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratchFolder } from '../../support/scratch.ts';

/**
 * A folder on a small disk of its own, which `fill` fills. Where mounting is not allowed it is an ordinary folder, and
 * `fill` keeps git from storing new objects in the repositories that it is given.
 */
export function smallDisk() {
  const folder = scratchFolder();
  const mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=200m', 'ouroboros-test', folder]).status === 0;
  if (mounted) onTestFinished(() => void spawnSync('umount', ['--lazy', folder]));
  let fillers = [];
  return {
    folder,
    fill(...repositories) {
      fillers = mounted ? [fillUp(join(folder, 'filler'))] : repositories.flatMap(blockObjects);
    },
    free() {
      for (const file of fillers) rmSync(file);
    },
  };
}

function fillUp(file) {
  try {
    for (const block = Buffer.alloc(2 ** 22); ; ) appendFileSync(file, block);
  } catch (error) {
    if (error.code !== 'ENOSPC') throw error;
    return file;
  }
}

/** A file stands wherever git would make a folder for an object. */
function blockObjects(root) {
  const names = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));
  const files = names.map((name) => join(root, '.git/objects', name)).filter((file) => !existsSync(file));
  for (const file of files) writeFileSync(file, '');
  return files;
}
