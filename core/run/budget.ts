import type { Stops } from './policy.ts';

/** Whether a one-agent loop is over, with these output tokens counted over all its launches. */
export function isSpent(outputTokens: number, { budget }: Stops): boolean {
  return outputTokens >= (budget ?? Infinity);
}
