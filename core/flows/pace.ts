import * as z from 'zod';
import { backoffDelay } from '../limits/backoff.ts';
import type { TurnReport } from '../run/call.ts';

/** A one-agent loop's own part of the run state. */
export const paceSchema = z.object({
  /** The pause between any two rounds. */
  rest: z.number().default(0),
  /** Rounds in a row that failed or returned nothing. */
  fruitless: z.number().default(0),
});
export type Pace = z.infer<typeof paceSchema>;

export function paceAfter(pace: Pace, { ending, silent }: TurnReport): Pace {
  return { ...pace, fruitless: ending === 'ok' && !silent ? 0 : pace.fruitless + 1 };
}

export function pauseAt({ rest, fruitless }: Pace, delays: number[]): { ms: number; reason: 'rest' | 'backoff' } {
  const backoff = backoffDelay(delays, fruitless);
  return backoff > rest ? { ms: backoff, reason: 'backoff' } : { ms: rest, reason: 'rest' };
}
