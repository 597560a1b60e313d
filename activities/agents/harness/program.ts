import { execFile } from 'node:child_process';
import which from 'which';
import { oneLine } from '../../../core/text.ts';
import type { Environment } from '../../store/environment.ts';
import type { Readiness } from './adapter.ts';

export interface Reply {
  ok: boolean;
  stdout: string;
  stderr: string;
}

const PROBE_TIMEOUT = 30_000;

/** Whether a shell with this environment would find the program. */
export function isInstalled(file: string, env: Environment): boolean {
  return which.sync(file, { path: env.PATH ?? '', nothrow: true }) !== null;
}

/** Asks a CLI a short question, such as its version. It never throws, and never waits long. */
export function ask(file: string, args: string[], env: Environment, cwd?: string): Promise<Reply> {
  const options = { env, cwd, timeout: PROBE_TIMEOUT, killSignal: 'SIGKILL' } as const;
  // Not execa: the adapters are bundled into the supervisor, and loading it would add 20 ms to each start.
  return new Promise((done) => {
    const child = execFile(file, args, options, (error, out, err) => {
      const stderr = error?.killed ? `no answer within ${PROBE_TIMEOUT / 1000} seconds` : err;
      done({ ok: !error, stdout: out.trim(), stderr: stderr.trim() });
    });
    child.stdin?.end();
  });
}

export function ready(version: string | null, payer: string | null, meters: Readiness['meters']): Readiness {
  return { state: 'ready', version, payer, meters, problem: null };
}

export function notReady(state: Readiness['state'], version: string | null, problem: string): Readiness {
  return { state, version, payer: null, meters: { usage: false, cost: false }, problem };
}

/** The CLI's version, or why it cannot be used at all. */
export async function versionOf(file: string, npmPackage: string, env: Environment): Promise<string | Readiness> {
  const remedy = `Install it with "npm install -g ${npmPackage}".`;
  if (!isInstalled(file, env)) return notReady('missing', null, `"${file}" is not on PATH. ${remedy}`);
  const { ok, stdout, stderr } = await ask(file, ['--version'], env);
  const version = /\d+\.\d+\.\d+/.exec(`${stdout}\n${stderr}`)?.[0];
  if (ok) return version ?? 'unknown';
  const cause = /^\w*Error\b.*/m.exec(stderr)?.[0] ?? (stderr || stdout);
  return notReady('unsupported', null, `"${file} --version" failed: ${oneLine(cause, 200)}. ${remedy}`);
}

/** Separates a flag's values from the other arguments. It may be `--flag value`, `--flag=value`, `-f value` or `-fvalue`. */
export function takeFlag(args: string[], long: string, short = long): { values: string[]; rest: string[] } {
  const attached = new RegExp(`^(?:${long}=${short === long ? '' : `|${short}=?`})(.+)`, 's');
  const isFlag = (arg: string | undefined): boolean => arg === long || arg === short;
  const values = args.flatMap((arg, index) => (isFlag(arg) ? args[index + 1] : attached.exec(arg)?.[1]) ?? []);
  const rest = args.filter((arg, index) => !isFlag(arg) && !isFlag(args[index - 1]) && !attached.test(arg));
  return { values, rest };
}

/** `--name value`, or nothing when there is no value. */
export function option(name: string, value: string | null | undefined): string[] {
  return value ? [name, value] : [];
}
