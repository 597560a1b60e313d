const FAULT_BACKOFF = [1000, 2000, 5000, 15_000, 30_000, 60_000];
const QUICK_TRIES = 60;

/** The delay after `count` consecutive faults. Retries slow down because Temporal limits history size. */
export function faultBackoff(count: number): number {
  return count > QUICK_TRIES ? 15 * 60_000 : backoffDelay(FAULT_BACKOFF, count);
}

/** The delay before retry `count`, from 1. The last delay repeats. */
export function backoffDelay(delays: readonly number[], count: number): number {
  return delays[Math.min(count, delays.length) - 1] ?? 0;
}
