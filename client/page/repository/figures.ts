import { readFile, realpath, stat } from 'node:fs/promises';
import { extname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { RunView } from '../../../core/journal/view.ts';
import type { Figure } from '../data.ts';
import { listBlobs, readBlobs } from './blobs.ts';
import type { RunLocation } from './locate.ts';

const MEGABYTE = 1024 * 1024;
const EACH = 2 * MEGABYTE;
const ALL = 6 * MEGABYTE;

/** The name and the first bytes must agree, so that renaming a file does not put it on the page. */
const FORMATS = [
  { type: 'png', name: /^\.png$/i, start: /^\x89PNG/ },
  { type: 'jpeg', name: /^\.jpe?g$/i, start: /^\xff\xd8\xff/ },
  { type: 'gif', name: /^\.gif$/i, start: /^GIF8/ },
  { type: 'webp', name: /^\.webp$/i, start: /^RIFF.{4}WEBP/s },
  { type: 'svg+xml', name: /^\.svg$/i, start: /<svg[\s>]/ },
];

const OUTSIDE = 'It is outside the repository.';
const ABSENT = 'There is no such file in the repository.';
const NO_IMAGE = 'It is not a PNG, JPEG, GIF, WebP or SVG image.';
const TOO_LARGE = `It is too large: the page takes ${EACH / MEGABYTE} MB a figure, and ${ALL / MEGABYTE} MB in all.`;

/**
 * The scribe's figures, whose paths an agent wrote. Each becomes a `data:` URL for an `<img>`, so the server has no
 * route to a file, and an SVG is never a document that could run a script.
 */
export async function readFigures(location: RunLocation, { figures, checkout }: RunView): Promise<Figure[]> {
  const read: Figure[] = [];
  let left = ALL;
  for (const { path: written, caption } of figures) {
    const path = relative(checkout, resolve(checkout, written));
    const format = FORMATS.find(({ name }) => name.test(extname(path)));
    const bytes = escapes(path) ? OUTSIDE : format ? await readBytes(location, path, Math.min(EACH, left)) : NO_IMAGE;
    if (typeof bytes === 'string' || !format?.start.test(bytes.toString('latin1', 0, 4096))) {
      read.push({ path: written, caption, missing: typeof bytes === 'string' ? bytes : NO_IMAGE });
      continue;
    }
    left -= bytes.length;
    read.push({ path, caption, url: `data:image/${format.type};base64,${bytes.toString('base64')}` });
  }
  return read;
}

function escapes(path: string): boolean {
  const parts = path.toLowerCase().split(sep);
  return isAbsolute(path) || path.includes('\0') || parts.includes('..') || parts.includes('.git');
}

/** The bytes, or why not. */
async function readBytes({ dir, commit, live }: RunLocation, path: string, max: number): Promise<Buffer | string> {
  if (live || !commit) return readFromTree(dir, path, max).catch(() => ABSENT);
  const blob = (await listBlobs(dir, commit, path)).find((entry) => entry.path === path);
  if (!blob) return ABSENT;
  return blob.size > max ? TOO_LARGE : ((await readBlobs(dir, [blob])).get(path) ?? ABSENT);
}

async function readFromTree(dir: string, path: string, max: number): Promise<Buffer | string> {
  const file = await realpath(join(dir, path));
  if (escapes(relative(await realpath(dir), file))) return OUTSIDE;
  const stats = await stat(file);
  if (!stats.isFile()) return ABSENT;
  return stats.size > max ? TOO_LARGE : readFile(file);
}
