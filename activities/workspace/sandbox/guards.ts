// A mount can make a file read-only. It cannot keep one from being created without leaving a placeholder in the
// checkout, nor a symbolic link from being replaced. So those are noted before a command, and put right after it.

import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import * as z from 'zod/mini';
import { makeDeletable } from '../git/permissions.ts';

/** Where a path leads first: to a link on the way, or else to the file itself. */
const entrySchema = z.object({ path: z.string(), link: z.nullable(z.string()) });
type Entry = z.infer<typeof entrySchema>;

export const guardSchema = z.object({ path: z.string(), found: z.nullable(entrySchema) });
export type Guard = z.infer<typeof guardSchema>;

export function guardOf(root: string, path: string): Guard {
  return { path, found: entryOf(root, path) };
}

/** Moves what a command has put at the path into `folder`, and puts a link back. Returns what it moved. */
export async function enforceGuard(root: string, { path, found }: Guard, folder: string): Promise<string | null> {
  const now = entryOf(root, path);
  if (now?.path === found?.path && now?.link === found?.link) return null;
  // A link on the way that leads to no such file, as when a package manager links a folder, does no harm.
  if (now?.path !== path && found?.path !== path && !existsSync(path)) return null;
  if (now) {
    const target = join(folder, relative(root, now.path));
    if (now.link === null && statSync(now.path).isDirectory()) await makeDeletable(now.path);
    openFolder(dirname(now.path));
    rmSync(target, { recursive: true, force: true });
    // Not a rename, since the home may be on another file system.
    try {
      cpSync(now.path, target, { recursive: true, verbatimSymlinks: true });
    } catch {
      // It holds a pipe, or the disk is full. It must still go.
    }
    rmSync(now.path, { recursive: true, force: true });
  }
  if (found?.link && !entryOf(root, found.path)) {
    mkdirSync(dirname(found.path), { recursive: true });
    symlinkSync(found.link, found.path);
  }
  return (now ?? found)?.path ?? null;
}

/** It follows no link, so it never leaves the checkout. */
function entryOf(root: string, path: string): Entry | null {
  let current = root;
  for (const name of relative(root, path).split('/')) {
    if (!statSync(current, { throwIfNoEntry: false })?.isDirectory()) return null;
    openFolder(current, 0o100);
    current = join(current, name);
    const stat = lstatSync(current, { throwIfNoEntry: false });
    if (!stat) return null;
    if (stat.isSymbolicLink()) return { path: current, link: readlinkSync(current) };
  }
  return { path, link: null };
}

/** The command may have taken the owner's permissions off a folder. */
function openFolder(folder: string, needed = 0o700): void {
  const { mode, uid } = statSync(folder);
  if ((mode & needed) !== needed && uid === process.getuid?.()) chmodSync(folder, mode | needed);
}
