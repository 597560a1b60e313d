import { fields, gitBytes, literal, tryGit } from '../../../activities/workspace/git/command.ts';

export interface Blob {
  path: string;
  id: string;
  size: number;
}

/** The regular files of a commit at or below a path. Symbolic links and submodules are left out. */
export async function listBlobs(dir: string, commit: string, below: string): Promise<Blob[]> {
  const listing = await tryGit(dir, ['ls-tree', '-r', '-l', '-z', commit, '--', literal(below)]);
  return fields(listing).flatMap((entry) => {
    const [, id, size, path] = /^100\d{3} blob (\w+) +(\d+)\t(.+)$/s.exec(entry) ?? [];
    return id && path ? { path, id, size: Number(size) } : [];
  });
}

/** Their contents by path, from one process however many they are. */
export async function readBlobs(dir: string, blobs: Blob[]): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  const input = blobs.map(({ id }) => `${id}\n`).join('');
  const { stdout: output } = await gitBytes(dir, ['cat-file', '--batch'], { input });
  let at = 0;
  for (const { path, size } of blobs) {
    const start = output.indexOf('\n', at) + 1;
    contents.set(path, output.subarray(start, start + size));
    at = start + size + 1;
  }
  return contents;
}
