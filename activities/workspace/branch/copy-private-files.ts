import { cpSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Checkout } from '../git/checkout.ts';
import { fields, git, literal } from '../git/command.ts';
import { statOf } from '../git/file-names.ts';
import { isEnvFile, matching, plainGlob } from '../git/paths.ts';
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
  const isWanted = matching(globs);
  const candidates = [
    ...ignored,
    ...fields(inside),
    ...pathsOf(entries.filter(({ isNew }) => isNew)).filter(isEnvFile),
  ];
  const paths = candidates.filter((path) => isWanted(path) || isWanted(basename(path)));
  for (const path of paths) {
    if (statOf(target, path)) continue;
    // The copy is made beside the worktree, so that a kill leaves no partial file in it.
    const copy = `${target}.copy`;
    rmSync(copy, { recursive: true, force: true });
    cpSync(join(dir, path), copy, { recursive: true, verbatimSymlinks: true });
    mkdirSync(dirname(join(target, path)), { recursive: true });
    renameSync(copy, join(target, path));
  }
  return paths;
}
