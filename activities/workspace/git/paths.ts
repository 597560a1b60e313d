import { posix } from 'node:path';
import picomatch from 'picomatch';
import { oneLine } from '../../../core/text.ts';
import type { Checkout } from './checkout.ts';

export const OWN_FOLDER = '.ouroboros';

const LITTER = /^(\.DS_Store|\._.+|Thumbs\.db|[Dd]esktop\.ini|\..+\.sw[nop]|\.#.+|\.(nfs|fuse_hidden)[\da-f]{8,})$/;

type PathTest = (path: string) => boolean;

/** `!(a|b)` is a pattern of its own. */
const NEGATION = /^!(?!\()/;

/** Whether the path is this one or lies under it. */
export function within(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/** The folders above a path, outermost first. */
export function foldersOf(path: string): string[] {
  const parts = path.split('/').slice(0, -1);
  return parts.map((_, at) => parts.slice(0, at + 1).join('/'));
}

/** A test for being one of these paths or under one. */
export function covering(paths: string[]): PathTest {
  const listed = new Set(paths);
  return (path) => listed.size > 0 && (listed.has(path) || foldersOf(path).some((folder) => listed.has(folder)));
}

/** Globs start at the root, and one that names a folder covers all that is in it. The last that matches decides. */
export function matching(globs: string[]): PathTest {
  const rules = globRules(globs);
  return (path) => rules.findLast(({ matches }) => matches(path))?.negated === false;
}

export function globRules(globs: string[]): { pattern: string; negated: boolean; matches: PathTest }[] {
  return globs.filter(plainGlob).map((glob) => {
    const pattern = plainGlob(glob);
    const matches = picomatch([pattern, `${pattern}/**/*`], { dot: true, nonegate: true });
    return { pattern, negated: NEGATION.test(glob), matches: (path) => within(path, pattern) || matches(path) };
  });
}

export function plainGlob(glob: string): string {
  return glob.replace(NEGATION, '').replace(/^\.?\/|\/$/g, '');
}

export function isCharter(path: string, charterPath: string): boolean {
  return path === posix.normalize(charterPath);
}

/** The loop's own files: the charter, the config and the memory. */
export function isOwn(path: string, charterPath: string): boolean {
  return within(path, OWN_FOLDER) || isCharter(path, charterPath);
}

export function protectedIn(checkout: Checkout): PathTest {
  const isListed = matching(checkout.protect);
  return (path) => isOwn(path, checkout.charterPath) || isListed(path);
}

export function bookkeepingIn(checkout: Checkout): PathTest {
  const isListed = matching(checkout.bookkeeping);
  return (path) => isOwn(path, checkout.charterPath) || isListed(path);
}

export function isEnvFile(path: string): boolean {
  return posix.basename(path).startsWith('.env');
}

/** An `.env*` file that is not a template, so that not even an agent's own commit may add it. */
export function isSecret(path: string): boolean {
  return isEnvFile(path) && !/\.(example|sample|template|dist)$/.test(path);
}

/** A file that a file manager, an editor or a network file system makes by itself. */
export function isLitter(path: string): boolean {
  return LITTER.test(posix.basename(path));
}

/** The first few paths and a count of the rest, for a message. */
export function listPaths(paths: string[]): string {
  const shown = paths.slice(0, 3).map((path) => oneLine(path, 100));
  return paths.length > shown.length ? `${shown.join(', ')} and ${paths.length - shown.length} more` : shown.join(', ');
}
