import { cpSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Checkout } from '../git/checkout.ts';
import { fields, git, literal } from '../git/command.ts';
import { statOf } from '../git/file-names.ts';
import { flush } from '../git/flush.ts';
import { globRules, isEnvFile, plainGlob } from '../git/paths.ts';
import { readStatus } from '../git/status.ts';
import { pathsOf } from '../git/trees.ts';

/**
 * Copies the ignored and `.env*` files that match into a worktree, keeping any that it has, and returns their paths.
 * A glob without a slash matches at any depth, though not inside an ignored folder.
 */
export async function copyPrivateFiles(
  { dir, charterPath }: Checkout,
  target: string,
  globs: string[],
): Promise<string[]> {
  if (globs.length === 0) return [];
  const { entries, ignored } = await readStatus(dir, charterPath, { readOnly: true });
  const entered = ignored.filter((folder) => globs.some((glob) => plainGlob(glob).startsWith(`${folder}/`)));
  const inside =
    entered.length > 0 ? await git(dir, ['ls-files', '-z', '--others', '--', ...entered.map(literal)]) : '';
  const rules = globRules(globs);
  const isExcepted = (path: string): boolean | undefined =>
    rules.findLast(({ matches }) => matches(path) || matches(basename(path)))?.negated;
  const candidates = [
    ...ignored,
    ...fields(inside),
    ...pathsOf(entries.filter(({ isNew }) => isNew)).filter(isEnvFile),
  ];
  const paths = candidates.filter((path) => isExcepted(path) === false);
  for (const path of paths) {
    if (statOf(target, path)) continue;
    // The copy is made beside the worktree, so that a kill or a power cut leaves no partial file in it.
    const copy = `${target}.copy`;
    rmSync(copy, { recursive: true, force: true });
    const filter = (source: string): boolean => !isExcepted(relative(dir, source));
    cpSync(join(dir, path), copy, { recursive: true, verbatimSymlinks: true, filter });
    const inner = statOf(dir, path)?.isDirectory() ? readdirSync(copy, { recursive: true, encoding: 'utf8' }) : [];
    await flush(dirname(copy), [basename(copy), ...inner.map((name) => `${basename(copy)}/${name}`)]);
    mkdirSync(dirname(join(target, path)), { recursive: true });
    renameSync(copy, join(target, path));
  }
  return paths;
}
