import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../store/files.ts';
import { GRAPH, KIND_NAMES, KINDS } from './layout.ts';
import { list } from './listing.ts';

const TEMPORARY = /\.(?:md|json)\.[\da-f]{8}\.tmp$/;

/** Removes temporary files left by a killed writer, so that they are not committed. */
export function removeTemporaryFiles(root: string): void {
  const graph = join(root, GRAPH);
  removeFrom(graph, listFolder(graph));
  for (const kind of KIND_NAMES) {
    removeFrom(join(graph, KINDS[kind].folder), list(root, kind).files);
  }
}

function removeFrom(folder: string, files: readonly string[]): void {
  for (const file of files) {
    if (file.endsWith('.tmp') && TEMPORARY.test(file)) rmSync(join(folder, file), { force: true });
  }
}
