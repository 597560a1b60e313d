import * as z from 'zod/mini';
import { isLong } from '../limits/block.ts';
import type { Stops } from './policy.ts';
import type { RunState } from './state.ts';

/**
 * The key under `stop:` that ended the run, or `budget` or `user`. `lost`: its workflow or a file of it is gone.
 * `tasks`: a backlog has no task left that can start. `done`: a user's flow has ended itself.
 */
export const stopReasonSchema = z.enum([
  'user',
  'after',
  'until',
  'max_iterations',
  'max_usage',
  'max_cost_usd',
  'on_done_accepted',
  'max_stuck',
  'done',
  'budget',
  'lost',
  'tasks',
]);
export type StopReason = z.infer<typeof stopReasonSchema>;
export const stopReasonOrNull = z._default(z.nullable(stopReasonSchema), null);

type StopFacts = Pick<
  RunState,
  'ended' | 'budgetSpent' | 'stop' | 'doneStreak' | 'stuckStreak' | 'worked' | 'costUsd' | 'board'
>;

/** Why the run must not go on, if there is a reason. Nothing else ends a run. */
export function stopReason(state: StopFacts, stops: Stops | undefined, now: number): StopReason | null {
  if (state.ended) return state.ended;
  if (state.budgetSpent) return 'budget';
  if (state.stop) return 'user';
  if (!stops) return null;
  if (reached(state.doneStreak, stops.on_done_accepted)) return 'on_done_accepted';
  if (reached(state.stuckStreak, stops.max_stuck)) return 'max_stuck';
  if (reached(state.worked, stops.max_iterations)) return 'max_iterations';
  if (reached(state.costUsd, stops.max_cost_usd)) return 'max_cost_usd';
  const windows = state.board.usage.filter((reading) => isLong(reading) && (reading.resetsAt ?? Infinity) > now);
  if (windows.some(({ fraction }) => reached(fraction, stops.max_usage))) return 'max_usage';
  return stops.deadline && now >= stops.deadline.at ? stops.deadline.reason : null;
}

function reached(value: number, limit: number | null): boolean {
  return limit !== null && value >= limit;
}

/** Whether a one-agent loop is over, with these output tokens counted over all its launches. */
export function isSpent(outputTokens: number, { budget }: Stops): boolean {
  return outputTokens >= (budget ?? Infinity);
}
