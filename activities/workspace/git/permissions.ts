import { accessSync, chmodSync, constants } from 'node:fs';
import { execa } from 'execa';
import { encode, statOf } from './file-names.ts';
import { foldersOf } from './paths.ts';

const { R_OK, W_OK, X_OK } = constants;

/** Lets `write` change these paths although a folder above them is read-only, which it is again afterwards. */
export async function withWritableFolders(dir: string, paths: string[], write: () => Promise<void>): Promise<void> {
  const modes = new Map<string, number>();
  try {
    for (const folder of new Set(paths.flatMap((path) => ['.', ...foldersOf(path)]))) {
      const mode = statOf(dir, folder)?.isDirectory() ? grant(dir, folder, R_OK | W_OK | X_OK) : null;
      if (mode !== null) modes.set(folder, mode);
    }
    await write();
  } finally {
    for (const [folder, mode] of [...modes].reverse()) {
      if (statOf(dir, folder)?.isDirectory()) chmodSync(encode(`${dir}/${folder}`), mode);
    }
  }
}

/** Makes these files and the folders above them readable. Returns those that were not. */
export function makeReadable(dir: string, paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => [...foldersOf(path), path]))].filter((path) => {
    const stat = statOf(dir, path);
    return stat && !stat.isSymbolicLink() && grant(dir, path, stat.isDirectory() ? R_OK | X_OK : R_OK) !== null;
  });
}

/** Before a whole tree is deleted: package caches, such as Go's, are made of read-only folders. */
export async function makeDeletable(dir: string): Promise<void> {
  await execa('chmod', ['-R', 'u+rwX', dir], { reject: false });
}

/** If the owner lacks this access, gives it and the right to write, and then returns the old mode. */
function grant(dir: string, path: string, access: number): number | null {
  const stat = statOf(dir, path);
  const file = encode(`${dir}/${path}`);
  if (!stat) return null;
  if (stat.uid === process.geteuid?.()) {
    if (((stat.mode >> 6) & access) === access) return null;
    chmodSync(file, stat.mode | ((access | W_OK) << 6));
    return stat.mode;
  }
  try {
    // The folders between the root and a file need not be writable themselves.
    accessSync(file, access & ~W_OK);
    return null;
  } catch {
    throw new Error(`${dir}/${path} belongs to user ${stat.uid}, and cannot be read. Make it yours with chown.`);
  }
}
