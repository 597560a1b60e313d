import { constants, copyFileSync, mkdirSync, readlinkSync, symlinkSync, utimesSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { hasCode } from '../../core/errors.ts';
import { isWithin } from '../process/sandbox/policy.ts';
import { fields, tryGit } from '../workspace/git/command.ts';
import { encode, statOf } from '../workspace/git/file-names.ts';
import { BUILD_OUTPUT, DEPENDENCIES, linkFolder } from '../workspace/land/ignored-files.ts';
import { type Manifest, pathsIn } from './outputs.ts';

interface Size {
  files: number;
  bytes: number;
}

/** For all that git ignores, together. */
const MAX_IGNORED: Size = { files: 20_000, bytes: 512 * 2 ** 20 };
/** A folder with more entries than this is one link, and not a folder of links. */
const MAX_LINKS = 5000;

/**
 * Copies the checkout `dir` into the empty folder `tree`. What git ignores is copied as far as `budget` goes, the
 * smallest first. The rest is linked, but for build folders: through a link, a build would overwrite the checkout's own.
 */
export async function copyCheckout(dir: string, tree: string, budget = MAX_IGNORED): Promise<Manifest> {
  const ignored = await ignoredIn(dir);
  await borrowRepository(dir, tree);
  const [linked, leftOut, optional]: [string[], string[], string[]] = [[], [], []];
  const link = (path: string): void => {
    const isFolder = statOf(dir, path)?.isDirectory();
    const linkIt = isFolder && pathsIn(dir, path).length <= MAX_LINKS ? linkFolder : symlinkSync;
    tolerating(() => linkIt(join(dir, path), join(tree, path)));
    linked.push(isFolder ? `${path}/` : path);
  };
  const copy = (path: string): void => {
    // The home may be a folder of the checkout.
    if (basename(path) === '.git' || isWithin(tree, join(dir, path))) return;
    const isFolder = statOf(dir, path)?.isDirectory();
    if (!ignored.has(path)) {
      tolerating(() => copyEntry(dir, tree, path));
      if (isFolder) for (const inner of pathsIn(dir, path)) copy(inner);
    } else if (isFolder && DEPENDENCIES.test(basename(path))) link(path);
    else optional.push(path);
  };
  for (const path of pathsIn(dir, '')) copy(path);

  ignored.clear();
  const left = { ...budget };
  const measured = optional.map((path) => ({ path, ...sizeOf(dir, path, budget) }));
  const share = ({ files, bytes }: Size): number => Math.max(files / budget.files, bytes / budget.bytes);
  for (const { path, files, bytes } of measured.sort((a, b) => share(a) - share(b))) {
    if (files <= left.files && bytes <= left.bytes) {
      Object.assign(left, { files: left.files - files, bytes: left.bytes - bytes });
      copy(path);
    } else if (BUILD_OUTPUT.test(basename(path))) leftOut.push(`${path}/`);
    else link(path);
  }
  return { entries: entriesOf(tree, ''), linked, leftOut };
}

/** Outside a repository nothing says which files are the project's, so the budget covers them all. */
async function ignoredIn(dir: string): Promise<Set<string>> {
  const listing = await tryGit(dir, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  return new Set(listing === null ? pathsIn(dir, '') : fields(listing).map((path) => path.replace(/\/$/, '')));
}

/** Builds ask git for the version. The copy's repository reads the checkout's objects, and has no remote to push to. */
async function borrowRepository(dir: string, tree: string): Promise<void> {
  if (!statOf(dir, '.git')) return;
  const clone = ['clone', '--quiet', '--shared', '--no-checkout', '--template=', '--origin=origin', '--', dir, tree];
  if ((await tryGit(dir, clone)) === null) return;
  await tryGit(tree, ['config', '--remove-section', 'remote.origin']);
  await tryGit(tree, ['read-tree', 'HEAD']);
}

/** A folder is made empty. A socket or a pipe is passed over. */
function copyEntry(dir: string, tree: string, path: string): void {
  const stat = statOf(dir, path);
  const [from, to] = [encode(join(dir, path)), encode(join(tree, path))];
  if (stat?.isDirectory()) mkdirSync(to);
  else if (stat?.isSymbolicLink()) {
    const text = readlinkSync(from);
    const target = resolve(dir, dirname(path), text);
    // It leads to the same place as before, or to the copy of that place.
    if (!isWithin(target, dir)) symlinkSync(target, to);
    else symlinkSync(isAbsolute(text) ? join(tree, relative(dir, target)) : text, to);
  } else if (stat?.isFile()) {
    copyFileSync(from, to, constants.COPYFILE_FICLONE);
    // Build tools go by these.
    utimesSync(to, stat.atimeMs / 1000, stat.mtimeMs / 1000);
  }
}

/** The actor's tools may remove a file meanwhile, and the sandbox may hide one. A full disk is still an error. */
function tolerating(copy: () => void): void {
  try {
    copy();
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'EACCES', 'EPERM')) throw error;
  }
}

/** It stops counting once `limit` is passed. */
function sizeOf(dir: string, root: string, limit: Size): Size {
  const size = { files: 0, bytes: 0 };
  const fits = (path: string): boolean => {
    const stat = statOf(dir, path);
    size.files += 1;
    size.bytes += stat?.isFile() ? stat.size : 0;
    if (size.files > limit.files || size.bytes > limit.bytes) return false;
    return !stat?.isDirectory() || pathsIn(dir, path).every(fits);
  };
  fits(root);
  return size;
}

function entriesOf(tree: string, folder: string): Manifest['entries'] {
  return pathsIn(tree, folder).flatMap((path): Manifest['entries'] => {
    const stat = path === '.git' ? null : statOf(tree, path);
    if (stat?.isDirectory()) return [[path, null], ...entriesOf(tree, path)];
    return stat ? [[path, stat.ctimeMs]] : [];
  });
}
