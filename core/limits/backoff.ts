const FAULT_BACKOFF = [1000, 2000, 5000, 15_000, 30_000, 60_000];
const QUICK_TRIES = 60;

/** The wait after the `count`th fault in a row. Each try adds to a history that Temporal bounds, so they grow rare. */
export function faultBackoff(count: number): number {
  return count > QUICK_TRIES ? 15 * 60_000 : rung(FAULT_BACKOFF, count);
}

/** The wait before the `count`th repeat, from 1. The last rung repeats. */
export function rung(ladder: readonly number[], count: number): number {
  return ladder[Math.min(count, ladder.length) - 1] ?? 0;
}
