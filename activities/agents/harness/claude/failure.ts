import type { Failure } from '../../../../core/outcome.ts';
import { amount, type Fields, list, string } from '../stream/fields.ts';
import type { Gauge } from '../usage/gauge.ts';
import { classifyWording, detailOf, limitFrom } from '../wording/classify.ts';
import { type Clock, parseReset } from '../wording/reset.ts';

/** An error as Claude Code types it, gathered from the result and from the message before it. */
export interface Fault {
  /** Such as `rate_limit` or `billing_error`. */
  type: string;
  /** A finer reason, such as `usage_limit_reached` or `prompt_too_long`. */
  reason: string;
  status: number | null;
  message: string;
}

/** The fault of a failed `result`. Its `result` field may be the agent's own last words, which are no evidence. */
export function faultOf(result: Fields, type: string, agentSaid: string): Fault {
  const reason = detailOf(string(result.api_error) || string(result.terminal_reason) || string(result.subtype));
  const stated = string(result.result) === agentSaid ? '' : string(result.result);
  const message = stated || list(result.errors).map(string).join(' ') || `Claude Code reported an error (${reason}).`;
  return { type, reason, status: amount(result.api_error_status), message: message.slice(0, 8000) };
}

export function classify({ type, reason, status, message }: Fault, gauge: Gauge, clock: Clock): Failure {
  const worded = classifyWording(message, clock);
  const detail = detailOf(message);
  if (type === 'rate_limit' || status === 429) {
    if (gauge.spent && !gauge.overage) return limitFrom(message, parseReset(message, clock));
    if (worded.kind === 'limit' || worded.kind === 'credits') return worded;
    if (reason === 'usage_limit_reached') return limitFrom(message, parseReset(message, clock));
    return { kind: 'transient', detail };
  }
  if (worded.kind === 'error' && worded.cause === 'session') return worded;
  if (type === 'billing_error') return worded.kind === 'limit' ? worded : { kind: 'credits', detail };
  if (type === 'authentication_failed' || status === 401) return { kind: 'auth', detail };
  if (type === 'model_not_found') return { kind: 'error', cause: 'model', detail };
  if (reason === 'prompt_too_long') return { kind: 'error', cause: 'context', detail };
  if (type === 'server_error' || (status ?? 0) >= 500) return { kind: 'transient', detail };
  return worded;
}
