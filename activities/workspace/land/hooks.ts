// Runs the user's commit hooks as `git commit` would, but apart from the commit, which is signed elsewhere.

import { rmSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { commandLine } from '../../../core/shell.ts';
import type { Environment } from '../../store/environment.ts';
import { isExecutable, readText } from '../../store/files.ts';
import { fields, git, nulTerminated } from '../git/command.ts';
import { commonDirOf, gitDirOf } from '../git/git-folder.ts';
import { type Ran, runInScratch, type Scratch } from './scratch.ts';

const HOOKS = ['pre-commit', 'pre-merge-commit', 'prepare-commit-msg', 'commit-msg'] as const;
type HookName = (typeof HOOKS)[number];

export interface Hooks {
  scratch: Scratch;
  folder: string;
  /** What git tells a hook about the commit's author. */
  variables: Environment;
}

export type HookFailure = Ran & { hook: HookName };

const HOOK_TIMEOUT_MS = 30 * 60_000;
/** A formatter may fail each time that it rewrites a file, and one formatter's output may be another's input. */
const MAX_PASSES = 3;

/** A relative `core.hooksPath` starts at the root of the worktree that commits. */
export function hookFolder(root: string, worktree: string, hooksPath: string | null): string {
  return hooksPath === null ? join(commonDirOf(root), 'hooks') : resolve(worktree, hooksPath);
}

/** `core.hooksPath`, if it names a folder inside the worktree. */
export function insideWorktree(hooksPath: string | null): string | null {
  return hooksPath && !isAbsolute(hooksPath) && !hooksPath.startsWith('..') ? hooksPath : null;
}

export function hasHooks(folder: string): boolean {
  return HOOKS.some((name) => isExecutable(join(folder, name)));
}

async function runHook(
  { scratch, folder, variables }: Hooks,
  hook: HookName,
  ...args: string[]
): Promise<HookFailure | null> {
  const file = join(folder, hook);
  if (!isExecutable(file)) return null;
  const ran = await runInScratch(scratch, {
    line: commandLine(file, ...args),
    timeout: HOOK_TIMEOUT_MS,
    variables: { ...variables, GIT_EDITOR: ':', GIT_INDEX_FILE: join(gitDirOf(scratch.dir), 'index') },
  });
  return ran.status === 'passed' ? null : { ...ran, hook };
}

/** Lets the hook judge what is staged, and gives the tree that it leaves, with its rewrites of the commit's files. */
export async function runTreeHook(
  hooks: Hooks,
  hook: 'pre-commit' | 'pre-merge-commit',
  staged: { tree: string; files: string[] },
): Promise<string | HookFailure> {
  const { dir } = hooks.scratch;
  let { tree } = staged;
  if (!isExecutable(join(hooks.folder, hook))) return tree;
  const own = new Set(staged.files);
  for (let pass = 1; ; pass++) {
    const failure = await runHook(hooks, hook);
    const touched = fields(await git(dir, ['diff-files', '-z', '--name-only'])).filter((path) => own.has(path));
    if (touched.length > 0)
      await git(dir, ['update-index', '--remove', '-z', '--stdin'], { input: nulTerminated(touched) });
    const before = tree;
    tree = await git(dir, ['write-tree']);
    if (!failure) return tree;
    if (tree === before || pass === MAX_PASSES) return failure;
  }
}

/** Gives the message as the hooks leave it. */
export async function runMessageHooks(hooks: Hooks, message: string, isMerge: boolean): Promise<string | HookFailure> {
  const file = join(gitDirOf(hooks.scratch.dir), 'COMMIT_EDITMSG');
  rmSync(file, { force: true });
  writeFileSync(file, message);
  const failure =
    (await runHook(hooks, 'prepare-commit-msg', file, isMerge ? 'merge' : 'message')) ??
    (await runHook(hooks, 'commit-msg', file));
  return failure ?? `${readText(file)?.trim() || message.trim()}\n`;
}
