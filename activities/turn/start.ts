import { resolve } from 'node:path';
import { readClaim } from './folder.ts';
import { type IdleSupervisor, renewSpare, spawnSupervisor, takeSpare } from './spare.ts';
import type { Order, TurnSpec } from './spec.ts';

/** A spare may have died or been frozen while it waited. Asking a second supervisor is always safe. */
const SPARE_PATIENCE_MS = 2000;
const PATIENCE_MS = 60_000;

/** Resolves once the folder is claimed. However many start it, at once or later, its agent runs only once. */
export async function startTurn(folder: string, spec: TurnSpec): Promise<void> {
  if (readClaim(folder)) return;
  const order = { folder: resolve(folder), spec };
  const spare = takeSpare();
  if (spare) await send(order, spare, SPARE_PATIENCE_MS);
  if (!readClaim(folder)) {
    const reply = await send(order, spawnSupervisor(), PATIENCE_MS);
    if (!readClaim(folder)) throw new Error(`The supervisor could not start a turn in ${folder}: ${reply}`);
  }
  renewSpare();
}

function send(order: Order, supervisor: IdleSupervisor, patienceMs: number): Promise<string> {
  supervisor.orders.end(JSON.stringify(order));
  return new Promise((settle) => {
    const timer = setTimeout(settle, patienceMs, 'it did not reply');
    void supervisor.reply.then(settle).then(() => clearTimeout(timer));
  });
}
