/** The wait before the `count`th repeat, from 1. The last rung repeats. */
export function rung(ladder: readonly number[], count: number): number {
  return ladder[Math.min(count, ladder.length) - 1] ?? 0;
}
