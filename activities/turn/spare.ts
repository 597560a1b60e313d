import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { builtFile } from '../disk/installation.ts';

/** A supervisor that waits for its order. It exits when `orders` closes without one, as when this process dies. */
export interface IdleSupervisor {
  orders: Socket;
  /** Its one reply, or why there will be none. */
  reply: Promise<string>;
}

const UNUSED_MS = 60_000;

let wanted = false;
let spare: { supervisor: IdleSupervisor; expiry: NodeJS.Timeout } | null = null;

/** From now on, keeps a supervisor started ahead while turns are running, since Node is slow to start. */
export function keepSpareSupervisor(): void {
  wanted = true;
  renewSpare();
}

/** Called while a turn runs, so that a spare is there when it ends, however long it takes. */
export function renewSpare(): void {
  if (!wanted) return;
  if (spare) {
    spare.expiry.refresh();
    return;
  }
  try {
    spare = { supervisor: spawnSupervisor(), expiry: setTimeout(() => takeSpare()?.orders.end(), UNUSED_MS).unref() };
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
export function spawnSupervisor(): IdleSupervisor {
  const child = spawn(process.execPath, [builtFile('supervisor.js')], {
    cwd: '/',
    // It opens no connection, and reading extra certificates can double the time that Node takes to start.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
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
  return { orders: child.stdin as Socket, reply };
}
