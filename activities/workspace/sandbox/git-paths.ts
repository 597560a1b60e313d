import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { listFolder } from '../../store/files.ts';
import { fields, tryGit } from '../git/command.ts';

/** What steers git in a folder, and so decides what the loop's own git commands run. */
export interface GitPaths {
  folders: string[];
  configs: string[];
  /** Included files, hooks, and the `.git` of each repository inside. Some may not exist. */
  others: string[];
  remotes: string[];
  pushUrls: string[];
}

export async function gitPathsOf(dir: string, home: string): Promise<GitPaths> {
  const [place, config, { tracked, untracked }] = await Promise.all([
    tryGit(dir, ['rev-parse', '--show-toplevel', '--absolute-git-dir', '--git-common-dir']),
    tryGit(dir, ['config', '--list', '--show-origin', '-z']),
    repositoriesIn(dir),
  ]);
  const [root = dir, ...folders] = fields(place, '\n').map((path) => resolve(dir, path));
  const paths: GitPaths = { folders, configs: [], others: [], remotes: [], pushUrls: [] };
  const hookFolders = folders.map((folder) => join(folder, 'hooks'));
  for (const [, origin = '', key = '', value = ''] of (config ?? '').matchAll(
    /file:([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g,
  )) {
    const file = resolve(root, origin);
    const named = value.replace(/^~(?=\/)/, () => home);
    paths.configs.push(file);
    if (/^include(?:if\..*)?\.path$/.test(key)) paths.others.push(resolve(dirname(file), named));
    if (/^remote\..*\.url$/.test(key)) paths.remotes.push(value);
    if (/^remote\..*\.pushurl$/.test(key)) paths.pushUrls.push(value);
    if (key === 'core.hookspath') hookFolders.push(resolve(root, named));
  }
  for (const folder of hookFolders) {
    // Husky's hooks are in `.husky/_`, and run the scripts in the folder above. A hook may be a link into the tree.
    paths.others.push(basename(folder) === '_' ? dirname(folder) : folder);
    paths.others.push(...listFolder(folder).flatMap((name) => (name.endsWith('.sample') ? [] : join(folder, name))));
  }
  paths.others.push(...[...tracked, ...untracked].map((path) => join(path, '.git')));
  for (const inner of await Promise.all(checkedOut(tracked).map((path) => gitPathsOf(path, home)))) {
    for (const key of ['folders', 'configs', 'others'] as const) paths[key].push(...inner[key]);
  }
  return { ...paths, configs: [...new Set(paths.configs)] };
}

/** The repositories that git would add as they are, in this one and in its submodules. */
export async function untrackedRepositories(dir: string): Promise<string[]> {
  const { tracked, untracked } = await repositoriesIn(dir);
  return [...untracked, ...(await Promise.all(checkedOut(tracked).map(untrackedRepositories))).flat()];
}

/** `--killed` lists one that has taken the place of a tracked file. */
async function repositoriesIn(dir: string): Promise<{ tracked: string[]; untracked: string[] }> {
  const lines = fields(await tryGit(dir, ['ls-files', '-z', '--stage', '--others', '--killed', '--exclude-standard']));
  return {
    tracked: lines.flatMap((line) => {
      const path = /^160000 [\da-f]+ \d\t(.*[^/])$/s.exec(line)?.[1];
      return path && path !== '.' ? join(dir, path) : [];
    }),
    untracked: lines.flatMap((line) => (line.endsWith('/') ? join(dir, line.slice(0, -1)) : [])),
  };
}

function checkedOut(submodules: string[]): string[] {
  return submodules.filter((path) => existsSync(join(path, '.git')));
}
