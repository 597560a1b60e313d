import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../store/files.ts';
import { GRAPH, KIND_NAMES, KINDS } from './layout.ts';
import { list } from './listing.ts';

const TEMPORARY = /\.(?:md|json)\.[\da-f]{8}\.tmp$/;

/** Removes the temporary files of a writer that was killed, before they are committed with the rest. */
export function sweep(root: string): void {
  const graph = join(root, GRAPH);
  sweepFolder(graph, listFolder(graph));
  for (const kind of KIND_NAMES) {
    sweepFolder(join(graph, KINDS[kind].folder), list(root, kind).files);
  }
}

function sweepFolder(folder: string, files: readonly string[]): void {
  for (const file of files) {
    if (file.endsWith('.tmp') && TEMPORARY.test(file)) rmSync(join(folder, file), { force: true });
  }
}
