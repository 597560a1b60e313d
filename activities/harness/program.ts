import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { Environment, Readiness } from './adapter.ts';

export interface Reply {
  ok: boolean;
  stdout: string;
  stderr: string;
}

const PROBE_TIMEOUT = 30_000;

/** Whether a shell with this environment would find the program. */
export function isInstalled(file: string, env: Environment): boolean {
  const folders = file.includes('/') ? ['.'] : (env.PATH ?? '').split(delimiter);
  return folders.some((folder) => isExecutable(resolve(folder, file)));
}

/** Asks a CLI a short question, such as its version. It never throws, and never waits long. */
export function ask(file: string, args: string[], env: Environment): Promise<Reply> {
  // Not execa: the adapters are bundled into the supervisor, which must start fast.
  return new Promise((done) => {
    const child = execFile(file, args, { env, timeout: PROBE_TIMEOUT, killSignal: 'SIGKILL' }, (error, out, err) => {
      const stderr = error?.killed ? `no answer within ${PROBE_TIMEOUT / 1000} seconds` : err;
      done({ ok: !error, stdout: out.trim(), stderr: stderr.trim() });
    });
    child.stdin?.end();
  });
}

export function notReady(state: Readiness['state'], version: string | null, problem: string): Readiness {
  return { state, version, payer: null, meters: { usage: false, cost: false }, problem };
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
