import type { TurnRequest } from '../../../process/turn.ts';
import { amount, type Fields, fields } from '../stream/fields.ts';

/** What the results so far add up to. One process may print several. */
export interface Spending {
  outputTokens: number;
  costUsd: number;
  sessionOutputTokens: number;
}

/** `modelUsage` and `total_cost_usd` are cumulative across a resumed session, and `usage` leaves subagents out. */
export function addResult(before: Spending | null, result: Fields, resume: TurnRequest['resume']): Spending {
  const sessionOutputTokens = total(result.modelUsage, 'outputTokens');
  const recent = result.model_usage_since_last_result;
  if (recent) {
    const outputTokens = (before?.outputTokens ?? 0) + total(recent, 'outputTokens');
    return { outputTokens, costUsd: (before?.costUsd ?? 0) + total(recent, 'costUSD'), sessionOutputTokens };
  }
  // Older releases have only the running totals, so the turn's cost is its share of the session's.
  const own = amount(fields(result.usage).output_tokens) ?? 0;
  const outputTokens = Math.max(own, sessionOutputTokens - (resume?.outputTokens ?? 0));
  const share = sessionOutputTokens > outputTokens ? outputTokens / sessionOutputTokens : 1;
  return { outputTokens, costUsd: (amount(result.total_cost_usd) ?? 0) * share, sessionOutputTokens };
}

function total(byModel: unknown, key: string): number {
  return Object.values(fields(byModel)).reduce<number>((sum, model) => sum + (amount(fields(model)[key]) ?? 0), 0);
}
