import { readdirSync } from 'node:fs';
import { rmdir, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { readPlainFile } from '../process/sandbox/harness-home.ts';
import type { JobPaths } from '../store/job-paths.ts';
import { decode, encode, statOf } from '../workspace/git/file-names.ts';
import { removeFolder } from '../workspace/sandbox/turn.ts';

const MAX_MANIFEST_BYTES = 200 * 2 ** 20;

const manifestSchema = z.object({
  /** Each path of the copy, with its `ctime`. A folder has `null`. */
  entries: z.array(z.tuple([z.string(), z.nullable(z.number())])),
  linked: z.array(z.string()),
  leftOut: z.array(z.string()),
});
export type Manifest = z.infer<typeof manifestSchema>;

/** The job can rewrite it, so no path in it is ever opened. */
export function readManifest({ manifest }: JobPaths): Manifest | null {
  try {
    return manifestSchema.parse(JSON.parse(readPlainFile(manifest, MAX_MANIFEST_BYTES)));
  } catch {
    return null;
  }
}

/** The paths in a folder of `root`, whatever bytes their names hold. None if it is gone or cannot be read. */
export function pathsIn(root: string, folder: string): string[] {
  try {
    const names = readdirSync(encode(join(root, folder)), { encoding: 'buffer' });
    return names.map((name) => join(folder, decode(name))).sort();
  } catch {
    return [];
  }
}

/** Removes from an ended job's tree what is still as it was copied, and returns the rest. It follows no link. */
export async function keepOnlyOutputs(paths: JobPaths): Promise<string[]> {
  const { tree } = paths;
  const manifest = readManifest(paths);
  if (!manifest || !statOf(tree, '')) return [];
  const copied = new Map(manifest.entries);
  const outputs: string[] = [];
  const sift = async (path: string): Promise<void> => {
    const stat = statOf(tree, path);
    const file = encode(join(tree, path));
    if (stat?.isDirectory() && copied.get(path) === null) {
      await siftFolder(path);
      await rmdir(file);
    } else if (stat?.isDirectory()) outputs.push(`${path}/`);
    else if (stat && stat.ctimeMs === copied.get(path)) await unlink(file);
    else if (stat) outputs.push(path);
  };
  const siftFolder = async (folder: string): Promise<void> => {
    // What cannot be removed stays: a folder with outputs in it, or what the job has made read-only.
    for (const path of pathsIn(tree, folder)) await sift(path).catch(() => {});
  };
  // Its config is the job's, and git would obey it for whoever looks at the outputs.
  await removeFolder(join(tree, '.git')).catch(() => {});
  await siftFolder('');
  // The janitor or a command may be here too, and a file that it is just removing has a new `ctime`.
  return outputs.filter((path) => statOf(tree, path));
}
