import { AsyncLocalStorage } from 'node:async_hooks';
import { spawn } from 'node:child_process';
import { decode, encode } from './file-names.ts';

interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Ends git once it has printed this much. */
  maxBytes?: number;
}

interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
  /** The output was cut at `maxBytes`. */
  cut: boolean;
}

export const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=',
  // The ledger is flushed to disk, and after a power cut it must not name objects that were not.
  'core.fsync=loose-object,reference',
  'core.fsyncMethod=batch',
  'core.quotePath=false',
  'core.safecrlf=false',
  'i18n.commitEncoding=UTF-8',
  'i18n.logOutputEncoding=UTF-8',
  'log.showSignature=false',
  'submodule.recurse=false',
  'user.useConfigOnly=true',
];
const SETTING_FLAGS = SETTINGS.flatMap((setting) => ['-c', setting]);

// The rest of git's variables point at another repository or index, or change what commands print.
const INHERITED_GIT_VARIABLES =
  /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_)|(AUTHOR|COMMITTER)_(NAME|EMAIL)|EXEC_PATH|SS[HL]|LFS_)/;

const failures = new Map<string, number>();
const addedVariables = new AsyncLocalStorage<Record<string, string>>();
const launchEnvironment = new AsyncLocalStorage<NodeJS.ProcessEnv>();

/**
 * Gives every git command of `work` this environment. One host serves launches from many shells, and a launch's
 * filters, git-lfs and git itself are on the PATH of its own.
 */
export function withGitEnvironment<T>(env: NodeJS.ProcessEnv, work: () => T): T {
  return launchEnvironment.run(env, work);
}

/** Adds these variables, which may be git's own, to every git command of `work`. */
export function withGitVariables<T>(variables: Record<string, string>, work: () => T): T {
  return addedVariables.run(variables, work);
}

/** Runs git with no hook and no prompt, and returns its output less the last newline. Throws when it fails. */
export async function git(dir: string, args: string[], options: GitOptions = {}): Promise<string> {
  return textOf(await gitBytes(dir, args, options));
}

/** For a question that git answers by failing: `null` then. */
export async function tryGit(dir: string, args: string[], options: GitOptions = {}): Promise<string | null> {
  const result = await runGit(dir, args, options);
  return result.ok ? textOf(result) : null;
}

export async function gitBytes(dir: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const result = await runGit(dir, args, options);
  if (result.ok) return result;
  failures.set(dir, failuresIn(dir) + 1);
  throw new Error(`git ${args[0]} failed in ${dir}: ${result.stderr.trim()}`);
}

/** How many commands have failed there in this process, not counting those that answer a question by failing. */
export function failuresIn(dir: string): number {
  return failures.get(dir) ?? 0;
}

/** A bare `spawn`, because an iteration makes dozens of these calls and a wrapper's cost is paid on each. */
export function runGit(dir: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { input, maxBytes = Number.POSITIVE_INFINITY } = options;
  return new Promise((resolve, reject) => {
    const child = spawn('git', ['-C', dir, ...SETTING_FLAGS, ...args], {
      env: { ...gitEnvironment(), ...addedVariables.getStore(), ...options.env },
    });
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = '';
    child.stdout.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= maxBytes) return;
      child.stdout.destroy();
      child.kill();
    });
    child.stderr.on('data', (chunk: Buffer) => {
      stderr = (stderr + chunk).slice(-2000);
    });
    // A git that fails early closes its input. The exit code reports that failure.
    child.stdin.on('error', () => {});
    child.stdin.end(typeof input === 'string' ? encode(input) : input);
    child.on('error', reject);
    child.on('close', (code, signal) => {
      const cut = size > maxBytes;
      // Being killed is an error, and must not be read as a negative answer.
      if (signal && !cut) reject(new Error(`git ${args[0]} was ended by ${signal} in ${dir}.`));
      else resolve({ ok: code === 0 || cut, stdout: Buffer.concat(chunks, Math.min(size, maxBytes)), stderr, cut });
    });
  });
}

/** The parts of output that `-z` ends with NUL, or of output in lines. */
export function fields(output: string | null, separator = '\0'): string[] {
  return output ? output.split(separator).filter(Boolean) : [];
}

export function nulTerminated(items: string[]): string {
  return items.map((item) => `${item}\0`).join('');
}

export function literal(path: string): string {
  return `:(literal)${path}`;
}

export function gitEnvironment(env = launchEnvironment.getStore() ?? process.env): NodeJS.ProcessEnv {
  const inherited = Object.entries(env).filter(
    ([name]) => !name.startsWith('GIT_') || INHERITED_GIT_VARIABLES.test(name),
  );
  return { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' };
}

function textOf(result: GitResult): string {
  return decode(result.stdout).replace(/\n$/, '');
}
