import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText, writeOnce } from './files.ts';
import { homeFolder } from './home.ts';

/** Names this home among all that share a cluster. Host names change with the network, so it is random. */
export function machineId(): string {
  const file = join(homeFolder(), 'machine-id');
  if (readText(file) === null) writeOnce(file, randomBytes(8).toString('hex'), { durable: true });
  return readFileSync(file, 'utf8').trim();
}

/** The task queue that only this home's worker serves. */
export function hostQueue(): string {
  return `ouroboros-host-${machineId()}`;
}
