// The worktree in which a landing's hooks and checks run.

import { closeSync, mkdirSync, openSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { endOf } from '../../../core/redact.ts';
import { secretsIn } from '../../../core/secrets/variables.ts';
import { printable } from '../../../core/text.ts';
import type { Environment } from '../../store/environment.ts';
import { readRange } from '../../store/files.ts';
import { worktreePath } from '../../store/runs.ts';
import { git, gitEnvironment, tryGit } from '../git/command.ts';
import { statOf } from '../git/file-names.ts';
import { makeDeletable } from '../git/permissions.ts';
import { branchRef } from '../git/refs.ts';
import type { SandboxRequest } from '../sandbox/plan.ts';
import { confineCommand } from './confined.ts';
import { landingBranch } from './destination.ts';

export interface Scratch {
  /** The user's checkout. */
  root: string;
  /** Holds the worktree, and the landing's temporary files beside it. */
  folder: string;
  dir: string;
  /** Hooks often ask for the branch's name, so the worktree is on one. It is deleted with the worktree. */
  branch: string;
  env: Environment;
  signal: AbortSignal | undefined;
  /** Set if the run has its sandbox on. */
  sandbox?: SandboxRequest;
}

export interface Ran {
  status: 'passed' | 'failed' | 'timeout';
  /** The end of both streams, redacted. */
  output: string;
}

const OUTPUT_KEPT = 3000;

/** Only names it. `id` is the same for every landing of a run, so the next removes what a kill has left. */
export function scratchFor(
  root: string,
  run: string,
  id: string,
  rest: Pick<Scratch, 'env' | 'signal' | 'sandbox'>,
): Scratch {
  const folder = worktreePath(id);
  return { root, folder, dir: join(folder, 'tree'), branch: `${landingBranch(run)}.building`, ...rest };
}

export async function openScratch(scratch: Scratch, commit: string, tree: string = commit): Promise<void> {
  const { root, folder, dir, branch } = scratch;
  mkdirSync(folder, { recursive: true });
  await git(root, ['worktree', 'add', '--quiet', '--force', '--force', '--no-checkout', '-B', branch, dir, commit]);
  await checkOut(scratch, commit, tree);
}

export async function removeScratch({ root, folder, dir, branch }: Scratch): Promise<void> {
  if (!statOf(folder, '.')) return;
  await makeDeletable(folder);
  rmSync(dir, { recursive: true, force: true });
  await tryGit(root, ['worktree', 'remove', '--force', '--force', dir]);
  await tryGit(root, ['update-ref', '-d', branchRef(branch)]);
  rmSync(folder, { recursive: true, force: true });
}

/** Puts the worktree's branch on `commit`, and its index and files at `tree`. */
export async function checkOut({ dir, branch }: Scratch, commit: string, tree: string = commit): Promise<void> {
  await Promise.all([
    git(dir, ['update-ref', branchRef(branch), commit]),
    git(dir, ['read-tree', '--reset', '-u', tree]),
  ]);
}

/** The user's environment, less what would point git at another repository. */
export function userEnvironment(env: Environment): NodeJS.ProcessEnv {
  return { ...gitEnvironment(env), LC_ALL: env.LC_ALL };
}

/**
 * Starts every hook, check and setup command of a landing, and nothing else. The command has no terminal and no
 * input, and its process group ends with it.
 */
export async function runInScratch(
  { folder, dir, env, signal, sandbox }: Scratch,
  { line, timeout, variables }: { line: string; timeout: number | null; variables?: Environment },
): Promise<Ran> {
  signal?.throwIfAborted();
  const isHook = variables?.GIT_INDEX_FILE !== undefined;
  const confined = sandbox && (await confineCommand({ folder, dir, sandbox }, line, isHook));
  const log = join(folder, 'output.log');
  rmSync(log, { force: true });
  const output = openSync(log, 'a', 0o600);
  const child = execa('/bin/sh', ['-c', confined?.line ?? line], {
    cwd: dir,
    env: { ...userEnvironment(env), PWD: dir, ...variables },
    extendEnv: false,
    // A file, since a background process would keep a pipe open. execa's types know only the standard descriptors.
    stdio: ['ignore', output as 1, output as 2],
    detached: true,
    reject: false,
    timeout: timeout ?? undefined,
    cancelSignal: signal,
  });
  const { failed, timedOut } = await child.finally(() => closeSync(output));
  try {
    if (child.pid) process.kill(-child.pid, 'SIGKILL');
  } catch {
    // Nothing was left running.
  }
  await confined?.finish();
  signal?.throwIfAborted();
  const tail = readRange(log, Math.max(0, statSync(log).size - 2 * OUTPUT_KEPT)).toString();
  return {
    status: timedOut ? 'timeout' : failed ? 'failed' : 'passed',
    output: endOf(printable(tail), OUTPUT_KEPT, secretsIn(env)).trim(),
  };
}
