import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../store/files.ts';
import { GRAPH, isId, KINDS, type Kind, nextId, pathOf } from './layout.ts';

export interface Listing {
  /** Every file in the folder. */
  files: readonly string[];
  /** The files of this kind, valid ids or not, without the extension. */
  names: readonly string[];
  /** Records and folds come oldest first. A damaged file is listed too, so its id is never given out again. */
  ids: readonly string[];
}

/** How many checkouts a process caches. */
export const CACHED_CHECKOUTS = 16;

const cache = new Map<string, { stamp: string; listing: Listing }>();

/** Records and folds run into thousands, so their folders are read again only when they have changed. */
export function list(root: string, kind: Kind): Listing {
  if (kind === 'claim') return listUncached(root, kind);
  const folder = join(root, GRAPH, KINDS[kind].folder);
  const stamp = stampOf(folder);
  const known = cache.get(folder);
  // Timestamps are coarse, and miss a file added just after the last listing.
  const grown = (ids: readonly string[]): boolean => existsSync(join(root, pathOf(kind, nextId(kind, ids))));
  if (known?.stamp === stamp && !grown(known.listing.ids)) return known.listing;
  if (!known && cache.size >= 2 * CACHED_CHECKOUTS) cache.clear();
  const listing = listUncached(root, kind);
  cache.set(folder, { stamp, listing });
  return listing;
}

export function listUncached(root: string, kind: Kind): Listing {
  const { folder, extension } = KINDS[kind];
  const files = listFolder(join(root, GRAPH, folder));
  const names = files
    .filter((file) => file.endsWith(extension) && !file.startsWith('.'))
    .map((file) => file.slice(0, -extension.length))
    .sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  return { files, names, ids: names.filter((name) => isId(kind, name)) };
}

/** Differs once the file or folder has changed. */
export function stampOf(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return `${ino}/${size}/${ctimeMs}`;
  } catch {
    return 'unreadable';
  }
}
