import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { homeFolder } from './home.ts';
import { readOrCreate } from './repair.ts';

/** Names this home among all that share a cluster. Host names change with the network, so it is random. */
export function machineId(): string {
  return readOrCreate(join(homeFolder(), 'machine-id'), /^[0-9a-f]{16}\s*$/, () =>
    randomBytes(8).toString('hex'),
  ).trim();
}

/** The task queue that only this home's worker serves. */
export function hostQueue(): string {
  return `ouroboros-host-${machineId()}`;
}
