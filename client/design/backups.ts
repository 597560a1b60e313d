import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeWhole } from '../../activities/store/files.ts';
import { homeFolder } from '../../activities/store/home.ts';
import { say } from '../terminal/output.ts';

/**
 * Backs up the files that an interview may change, since they may be uncommitted. The returned function restores
 * deleted ones, and prints the backup's path for changed ones.
 */
export function backUpFiles(root: string, paths: string[]): () => void {
  const present = paths.filter((path) => existsSync(join(root, path)));
  if (present.length === 0) return () => {};
  const folder = mkdtempSync(join(homeFolder('charters'), `${new Date().toISOString().slice(0, 10)}-`));
  const copies = present.map((path) => ({
    path,
    copy: join(folder, basename(path)),
    was: readFileSync(join(root, path)),
  }));
  for (const { copy, was } of copies) writeWhole(copy, was);

  return () => {
    for (const { path, was } of copies.filter(({ path }) => !existsSync(join(root, path)))) {
      writeWhole(join(root, path), was);
      say(`Put back ${path}, which was deleted.`);
    }
    const changed = copies.filter(({ path, was }) => !was.equals(readFileSync(join(root, path))));
    for (const { path, copy } of changed) say(`The earlier ${path} is kept as ${copy}`);
    if (changed.length === 0) rmSync(folder, { recursive: true });
  };
}
