import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fields, git, nulTerminated } from './command.ts';
import { gitDirOf } from './git-folder.ts';

export interface Version {
  mode: string;
  id: string;
}

/** One path's difference between two trees; `null` where it does not exist. */
export interface Change {
  path: string;
  before: Version | null;
  after: Version | null;
}

type IndexEnv = { GIT_INDEX_FILE: string };

export function treeOf(dir: string, commit: string): Promise<string> {
  return git(dir, ['rev-parse', '--verify', `${commit}^{tree}`]);
}

export async function diffTrees(dir: string, from: string, to: string): Promise<Change[]> {
  if (from === to) return [];
  const parts = fields(await git(dir, ['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to]));
  const changes: Change[] = [];
  for (let at = 0; at < parts.length; at += 2) changes.push(parseChange(parts[at] ?? '', parts[at + 1] ?? ''));
  return changes;
}

/** Reads one entry of git's raw diff format. */
export function parseChange(header: string, path: string): Change {
  const [oldMode = '', newMode = '', oldId = '', newId = ''] = header.slice(1).split(' ');
  const version = (mode: string, id: string): Version | null => (mode === '000000' ? null : { mode, id });
  return { path, before: version(oldMode, oldId), after: version(newMode, newId) };
}

/** The tree with each change's `after` in place. */
export async function editTree(dir: string, tree: string, changes: Change[]): Promise<string> {
  if (changes.length === 0) return tree;
  return withScratchIndex(dir, async (env) => {
    await git(dir, ['read-tree', tree], { env });
    await stageChanges(dir, changes, env);
    return git(dir, ['write-tree'], { env });
  });
}

export async function stageChanges(dir: string, changes: Change[], env: IndexEnv): Promise<void> {
  const removals = changes.flatMap(({ path, before, after }) => (before && !after ? `0 ${before.id}\t${path}` : []));
  const additions = changes.flatMap(({ path, after }) => (after ? `${after.mode} ${after.id}\t${path}` : []));
  await git(dir, ['update-index', '-z', '--index-info'], { env, input: nulTerminated([...removals, ...additions]) });
}

/** Trees are built in an index of our own, so that a kill half way leaves the user's as it was. */
export async function withScratchIndex<T>(dir: string, use: (env: IndexEnv) => Promise<T>): Promise<T> {
  const file = join(gitDirOf(dir), `ouroboros-index-${randomBytes(4).toString('hex')}`);
  try {
    return await use({ GIT_INDEX_FILE: file });
  } finally {
    rmSync(file, { force: true });
  }
}

export function reversed(changes: Change[]): Change[] {
  return changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
}

export function pathsOf(changes: { path: string }[]): string[] {
  return changes.map(({ path }) => path);
}

export function addedPaths(changes: Change[]): string[] {
  return pathsOf(changes.filter(({ before }) => !before));
}

export function sameVersion(one: Version | null, other: Version | null): boolean {
  return one?.id === other?.id && one?.mode === other?.mode;
}

export function isSubmodule(version: Version | null): boolean {
  return version?.mode === '160000';
}
