import type { Failure } from '../../../../core/outcome.ts';
import { amount, type Fields, list, string } from '../stream/fields.ts';
import type { LimitStatus } from '../usage/limit-status.ts';
import { classifyWording, detailOf, limitFrom } from '../wording/classify.ts';
import { type Clock, parseReset } from '../wording/reset.ts';

/** Claude Code's typed error, gathered from the result and from the message before it. */
export interface ApiError {
  /** Such as `rate_limit` or `billing_error`. */
  type: string;
  /** A finer reason, such as `usage_limit_reached` or `prompt_too_long`. */
  reason: string;
  status: number | null;
  message: string;
}

/** The error in a failed `result`. Its `result` field may repeat the agent's last message, which is not classified. */
export function apiErrorOf(result: Fields, type: string, agentSaid: string): ApiError {
  const reason = detailOf(string(result.api_error) || string(result.terminal_reason) || string(result.subtype));
  const stated = string(result.result) === agentSaid ? '' : string(result.result);
  const message = stated || list(result.errors).map(string).join(' ') || `Claude Code reported an error (${reason}).`;
  return { type, reason, status: amount(result.api_error_status), message: message.slice(0, 8000) };
}

export function classify({ type, reason, status, message }: ApiError, limits: LimitStatus, clock: Clock): Failure {
  const byMessage = classifyWording(message, clock);
  const detail = detailOf(message);
  if (type === 'rate_limit' || status === 429) {
    if (limits.exhausted && !limits.overage) return limitFrom(message, parseReset(message, clock));
    if (byMessage.kind === 'limit' || byMessage.kind === 'credits') return byMessage;
    if (reason === 'usage_limit_reached') return limitFrom(message, parseReset(message, clock));
    return { kind: 'transient', detail };
  }
  if (byMessage.kind === 'error' && byMessage.cause === 'session') return byMessage;
  if (type === 'billing_error') return byMessage.kind === 'limit' ? byMessage : { kind: 'credits', detail };
  if (type === 'authentication_failed' || status === 401) return { kind: 'auth', detail };
  if (type === 'model_not_found') return { kind: 'error', cause: 'model', detail };
  if (reason === 'prompt_too_long') return { kind: 'error', cause: 'context', detail };
  if (type === 'server_error' && status === null && reason === 'connection_failed')
    return { kind: 'transient', detail, cause: 'network' };
  if (type === 'server_error' && status === null && byMessage.kind === 'transient') return byMessage;
  if (type === 'server_error' || (status ?? 0) >= 500) return { kind: 'transient', detail };
  return byMessage;
}
