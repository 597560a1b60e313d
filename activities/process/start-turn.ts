import { spawn } from 'node:child_process';
import { type FSWatcher, watch } from 'node:fs';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import { builtFile } from '../store/installation.ts';
import { EXPECTS_SANDBOX, type TurnJob, type TurnSpec, type TurnState } from './turn.ts';
import { FILES, readOwner, readTurn } from './turn-folder.ts';

/** A spare may have died or been frozen while it waited. Asking a second supervisor is always safe. */
const SPARE_TIMEOUT_MS = 2000;
const START_TIMEOUT_MS = 60_000;

/** Resolves once the folder has an owner. Its agent runs only once, however often this is called. */
export async function startTurn(folder: string, spec: TurnSpec): Promise<void> {
  if (readOwner(folder)) return;
  const job = { folder: resolve(folder), spec };
  expectsSandbox = spec.sandbox !== undefined;
  const spare = takeSpare();
  if (spare) await send(job, spare, SPARE_TIMEOUT_MS);
  if (!readOwner(folder)) {
    const reply = await send(job, spawnSupervisor(), START_TIMEOUT_MS);
    if (!readOwner(folder)) throw new Error(`The supervisor could not start a turn in ${folder}: ${reply}`);
  }
  renewSpare();
}

function send(job: TurnJob, supervisor: IdleSupervisor, timeoutMs: number): Promise<string> {
  supervisor.stdin.end(JSON.stringify(job));
  return new Promise((settle) => {
    const timer = setTimeout(settle, timeoutMs, 'it did not reply');
    void supervisor.reply.then(settle).then(() => clearTimeout(timer));
  });
}

/** A supervisor that waits for its turn. It exits if `stdin` closes first, as when this process dies. */
export interface IdleSupervisor {
  stdin: Socket;
  /** Its one reply, or why there will be none. */
  reply: Promise<string>;
}

const SPARE_EXPIRY_MS = 60_000;

let keepsSpare = false;
/** The next turn is most likely of the same run as the last. */
let expectsSandbox = false;
let spare: { supervisor: IdleSupervisor; expiry: NodeJS.Timeout } | null = null;

/** From now on, keeps a supervisor started ahead while turns are running, since Node is slow to start. */
export function keepSpareSupervisor(): void {
  keepsSpare = true;
  renewSpare();
}

/** Called while a turn runs, so that a spare is there when it ends, however long it takes. */
function renewSpare(): void {
  if (!keepsSpare) return;
  if (spare) {
    spare.expiry.refresh();
    return;
  }
  try {
    spare = {
      supervisor: spawnSupervisor(),
      expiry: setTimeout(() => takeSpare()?.stdin.end(), SPARE_EXPIRY_MS).unref(),
    };
  } catch {
    // The next turn starts a supervisor of its own, and reports what is wrong.
  }
}

export function takeSpare(): IdleSupervisor | null {
  if (!spare) return null;
  const { supervisor, expiry } = spare;
  clearTimeout(expiry);
  spare = null;
  return supervisor;
}

/** It is in a session of its own, and nothing about it keeps this process alive. */
function spawnSupervisor(): IdleSupervisor {
  // Not execa, which would double the CPU time of a start that every turn makes.
  const child = spawn(process.execPath, [builtFile('supervisor.js')], {
    cwd: '/',
    // It checks no certificate, and reading extra ones can double the time that Node takes to start.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, [EXPECTS_SANDBOX]: expectsSandbox ? '1' : undefined },
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const reply = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.on('close', (code, signal) => resolve(`it ended with ${signal ?? `exit code ${code}`}`));
    // There are no pipes when the system is out of descriptors.
    child.stdout?.once('data', (data) => resolve(String(data)));
  });
  child.unref();
  for (const pipe of [child.stdin, child.stdout] as Socket[]) pipe.on('error', () => {}).unref();
  return { stdin: child.stdin as Socket, reply };
}

/** No file changes when a supervisor dies, and some file systems report no changes at all. */
const WATCH_POLL_MS = 250;

/** Waits for a started turn to finish or be lost. An abort rejects with its reason, and the agent runs on. */
export async function watchTurn(
  folder: string,
  signal: AbortSignal,
): Promise<Extract<TurnState, { kind: 'finished' | 'lost' }>> {
  let wake = (): void => {};
  const recheck = (): void => wake();
  const watcher = watchForResult(folder, recheck);
  const poll = setInterval(recheck, WATCH_POLL_MS);
  signal.addEventListener('abort', recheck);
  try {
    for (;;) {
      signal.throwIfAborted();
      const state = readTurn(folder);
      if (state.kind === 'absent') throw new Error(`No turn is in ${folder}: it was never started, or was deleted.`);
      if (state.kind !== 'running') return state;
      renewSpare();
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  } finally {
    watcher?.close();
    clearInterval(poll);
    signal.removeEventListener('abort', recheck);
  }
}

function watchForResult(folder: string, notify: () => void): FSWatcher | null {
  try {
    return watch(folder, (_, name) => name === FILES.result && notify()).on('error', notify);
  } catch {
    // The system has run out of watches; the poll will do.
    return null;
  }
}
