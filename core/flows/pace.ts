import { rung } from '../limits/backoff.ts';
import type { TurnReport } from '../run/call.ts';

/** A one-agent loop's own part of the run state. */
export interface Pace {
  /** The pause between any two rounds. */
  rest: number;
  /** Rounds in a row that failed or returned nothing. */
  fruitless: number;
}

export function paceAfter(pace: Pace, { ending, silent }: TurnReport): Pace {
  return { ...pace, fruitless: ending === 'ok' && !silent ? 0 : pace.fruitless + 1 };
}

export function pauseAt({ rest, fruitless }: Pace, delays: number[]): { ms: number; reason: 'rest' | 'backoff' } {
  const backoff = rung(delays, fruitless);
  return backoff > rest ? { ms: backoff, reason: 'backoff' } : { ms: rest, reason: 'rest' };
}
