import { appendFileSync, existsSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { readText } from '../../activities/store/files.ts';
import { git } from '../../activities/workspace/git/command.ts';
import { commonDirOf } from '../../activities/workspace/git/git-folder.ts';

/** Hides folders from `git status` in this clone alone, so that they do not stop a run. Says whether any is new. */
export function excludeFromGit(root: string, folders: string[]): boolean {
  const file = join(commonDirOf(root), 'info', 'exclude');
  const before = readText(file) ?? '';
  const patterns = new Set(pathsInGit(root, folders).map((path) => `/${path.replace(/[*?[\\]/g, '\\$&')}/`));
  const missing = [...patterns].filter((pattern) => !before.split(/\r?\n/).includes(pattern));
  if (missing.length === 0) return false;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${/[^\n]$/.test(before) ? '\n' : ''}${missing.join('\n')}\n`);
  return true;
}

/** Those of the files that git tracks, and that no exclusion can hide. */
export async function trackedAmong(root: string, files: string[]): Promise<string[]> {
  const paths = pathsInGit(root, files);
  return paths.length === 0 ? [] : (await git(root, ['ls-files', '--', ...paths])).split('\n').filter(Boolean);
}

/** One harness's folder is often a link to another's, and git knows only the real one. */
function pathsInGit(root: string, paths: string[]): string[] {
  return paths
    .filter(existsSync)
    .map((path) => relative(root, realpathSync(path)))
    .filter((path) => !path.startsWith('../'));
}
