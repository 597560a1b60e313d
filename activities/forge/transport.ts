// Fetches and pushes as the user: with their logins, their settings and their pre-push hook.

import { join } from 'node:path';
import { execa } from 'execa';
import { commandLine } from '../../core/shell.ts';
import { oneLine } from '../../core/text.ts';
import { endGroup } from '../pool/remote.ts';
import { digest } from '../store/digest.ts';
import type { Environment } from '../store/environment.ts';
import { isExecutable, readText } from '../store/files.ts';
import type { Launch } from '../store/launch.ts';
import { git, withGitEnvironment } from '../workspace/git/command.ts';
import { branchRef, resolveCommit } from '../workspace/git/refs.ts';
import { withConfinement } from '../workspace/land/confined.ts';
import { landingBranch } from '../workspace/land/destination.ts';
import { hookFolder, insideWorktree } from '../workspace/land/hooks.ts';
import { provideIgnoredFiles } from '../workspace/land/ignored-files.ts';
import {
  openScratch,
  removeScratch,
  runInScratch,
  type Scratch,
  scratchFor,
  userEnvironment,
} from '../workspace/land/scratch.ts';
import { readUserSettings } from '../workspace/land/sign.ts';
import type { RunSource } from '../workspace/land/source.ts';
import { ForgeError } from './problem.ts';

export interface GitUser {
  root: string;
  env: Environment;
  /** The user is at the terminal, and may be asked for a passphrase. */
  attended?: boolean;
  signal?: AbortSignal;
}

/** `env` is the user's whole environment, from which the sandbox takes what it allows. */
interface PushSource {
  source: RunSource;
  /** The landing's name. */
  name: string;
  env: Environment;
  launch: Launch | null;
}

const FETCH_TIMEOUT_MS = 60_000;
/** A hook may run the tests. */
const PUSH_TIMEOUT_MS = 30 * 60_000;
const UNATTENDED = {
  ...{ GIT_TERMINAL_PROMPT: '0', GIT_ASKPASS: 'false', GCM_INTERACTIVE: 'never' },
  ...{ SSH_ASKPASS_REQUIRE: 'never', SSH_ASKPASS: undefined },
};
const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];

const NO_LOGIN = /Permission denied \(|Authentication failed|could not read (Username|Password)|Host key verification/;
const OUTAGE =
  /^(fatal: unable to access .*(resolve|connect|timed out|reset|Empty reply|error: (5\d\d|429))|ssh: (connect to|Could not resolve)|(kex_exchange_identification|error: RPC failed))/im;
const OVERTAKEN = /\[rejected\].*\((fetch first|non-fast-forward)\)/;

export function trackingRef(remote: string, branch: string): string {
  return `refs/remotes/${remote}/${branch}`;
}

/** Updates the remote-tracking branches of these names, which may end in `*`. One that the remote has lost is removed. */
export async function fetchBranches(user: GitUser, remote: string, ...branches: string[]): Promise<void> {
  const specs = branches.map((name) => `+${branchRef(name)}:${trackingRef(remote, name)}`);
  await remoteGit(user, remote, [...FETCH, '--prune', '--no-prune-tags', '--refmap=', '--', remote, ...specs]);
}

/** Gets the objects of a pull request's last commit, which outlive its branch. */
export async function fetchPull(user: GitUser, remote: string, number: number): Promise<void> {
  await remoteGit(user, remote, [...FETCH, '--refmap=', '--', remote, `refs/pull/${number}/head`]);
}

/** The branch's commit on the remote, or `null`. It changes nothing here. */
export async function remoteTip(
  user: GitUser,
  remote: string,
  branch: string,
  timeout?: number,
): Promise<string | null> {
  const listed = await remoteGit(user, remote, ['ls-remote', '--', remote, branchRef(branch)], { timeout });
  return listed.split('\t')[0] || null;
}

/** Never by force. A pre-push hook runs in a worktree of what is pushed, since an agent may be at work in the checkout. */
export async function pushBranch(user: GitUser, from: PushSource, remote: string, branch: string): Promise<void> {
  const { root, signal } = user;
  const { source, name } = from;
  const ref = branchRef(branch);
  const args = ['push', '--porcelain', '--no-follow-tags', '--', remote, `${ref}:${ref}`];
  const push = (as: GitUser, { runsHooks }: { runsHooks: boolean }): Promise<string> =>
    remoteGit(as, remote, args, { timeout: PUSH_TIMEOUT_MS, runsHooks });
  await withConfinement(source, from, async ({ env, sandbox }) => {
    const id = `push-${digest(`${root}\0${name}`, 12)}`;
    const scratch = {
      ...scratchFor(root, name, id, { env, sandbox, signal }),
      branch: `${landingBranch(name)}.pushing`,
    };
    const { hooksPath } = await readUserSettings(scratch);
    const hookIn = (worktree: string): string => join(hookFolder(root, worktree, hooksPath), 'pre-push');
    const inside = insideWorktree(hooksPath);
    if (!inside && !isExecutable(hookIn(root))) return push(user, { runsHooks: false });
    if (!inside && isOnlyLfs(hookIn(root))) return push(user, { runsHooks: true });
    try {
      await removeScratch(scratch);
      await withGitEnvironment(env, async () => {
        await openScratch(scratch, ref);
        await provideIgnoredFiles(scratch, source, inside);
      });
      if (!sandbox) return await push({ ...user, root: scratch.dir }, { runsHooks: true });
      await runConfinedHook(scratch, hookIn(scratch.dir), remote, branch);
      return await push(user, { runsHooks: false });
    } finally {
      await removeScratch(scratch);
    }
  });
}

/** The hook that Git LFS installs uploads its files, so it needs the user's login. It takes no code from the tree. */
function isOnlyLfs(hook: string): boolean {
  const lines = (readText(hook) ?? '').split('\n');
  return lines.every((line) => /^(#.*|command -v git-lfs .*exit 2; }|git lfs pre-push "\$@"|)$/.test(line));
}

/** Under the sandbox a hook may run what agents wrote, so it is run apart from the push, with what git would give it. */
async function runConfinedHook(scratch: Scratch, hook: string, remote: string, branch: string): Promise<void> {
  if (!isExecutable(hook)) return;
  const { root } = scratch;
  const ref = branchRef(branch);
  const tip = await git(root, ['rev-parse', ref]);
  const theirs = (await resolveCommit(root, trackingRef(remote, branch))) ?? '0'.repeat(tip.length);
  // In place of the URL, which may hold a password, the hook gets the remote's name again.
  const line = `${commandLine('echo', ref, tip, ref, theirs)} | ${commandLine(hook, remote, remote)}`;
  const { status, output } = await runInScratch(scratch, { line, timeout: PUSH_TIMEOUT_MS });
  if (status !== 'passed')
    throw new ForgeError(
      'blocked',
      `The pre-push hook refused the push, in the sandbox: ${oneLine(output.slice(-400), 400)}`,
    );
}

async function remoteGit(
  { root, env, attended = false, signal }: GitUser,
  remote: string,
  args: string[],
  { timeout = FETCH_TIMEOUT_MS, runsHooks = false } = {},
): Promise<string> {
  const asking = attended ? { GIT_TERMINAL_PROMPT: env.GIT_TERMINAL_PROMPT, GIT_ASKPASS: env.GIT_ASKPASS } : UNATTENDED;
  // Any update of a ref can start a hook, which would run outside the sandbox.
  const child = execa('git', [...(runsHooks ? [] : ['-c', 'core.hooksPath=/dev/null']), ...args], {
    ...{ cwd: root, env: { ...userEnvironment(env), LANGUAGE: 'en', ...asking }, extendEnv: false, stdin: 'ignore' },
    // In a session of its own, ssh has no terminal to ask on.
    ...{ detached: !attended, timeout: attended ? undefined : timeout, cancelSignal: signal, reject: false },
  });
  // What git has started would outlive it, and hold its output open.
  if (!attended) child.once('exit', () => child.pid && endGroup(child.pid));
  const { stdout = '', stderr = '', failed, timedOut } = await child;
  signal?.throwIfAborted();
  if (!failed) return stdout;
  if (timedOut) throw new ForgeError('down', `git ${args[0]} got no answer from ${remote} in time.`);
  throw failure(args[0] ?? '', remote, `${stdout}\n${stderr}`);
}

function failure(command: string, remote: string, output: string): ForgeError {
  const said = oneLine(output.replace(/^(hint:|To |Done$).*/gm, '').slice(-400), 400);
  if (OVERTAKEN.test(output)) return new ForgeError('down', `Someone has just pushed to the branch on ${remote}.`);
  // The run may be fetching its base at the same moment.
  if (command === 'fetch' && output.includes('cannot lock ref'))
    return new ForgeError('down', `Another fetch from ${remote} was in the way.`);
  if (OUTAGE.test(output)) return new ForgeError('down', `${remote} cannot be reached: ${said}`);
  if (NO_LOGIN.test(output)) {
    const remedy = 'If your key wants a passphrase, add it with "ssh-add". For https, run "gh auth setup-git".';
    return new ForgeError('blocked', `git cannot log in to ${remote}. ${remedy} It said: ${said}`);
  }
  const who = /^error: failed to push/m.test(output) && (/^!/m.test(output) ? remote : 'The pre-push hook');
  return new ForgeError('blocked', who ? `${who} refused the push: ${said}` : `git ${command} failed: ${said}`);
}
