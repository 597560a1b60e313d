import { randomBytes } from 'node:crypto';
import { appendFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import { runPath } from './launch.ts';

export const RESERVE_BYTES = 2 * 2 ** 20;

/** Reserves space, so that a run can still report a full disk and stop. */
export function keepReserve(runId: string): void {
  const missing = RESERVE_BYTES - sizeOf(runId);
  // Random, because some file systems compress zeros away.
  if (missing > 0) appendFileSync(reserveFile(runId), randomBytes(missing));
}

export function releaseReserve(runId: string, bytes: number): void {
  const size = sizeOf(runId);
  if (size > 0) truncateSync(reserveFile(runId), Math.max(0, size - bytes));
}

export function removeReserve(runId: string): void {
  rmSync(reserveFile(runId), { force: true });
}

function sizeOf(runId: string): number {
  return statSync(reserveFile(runId), { throwIfNoEntry: false })?.size ?? 0;
}

function reserveFile(runId: string): string {
  return runPath(runId, 'reserve');
}
