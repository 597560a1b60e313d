import { amount, type Fields, fields } from '../stream/fields.ts';
import { anthropicHeaderLimits } from '../usage/anthropic.ts';
import type { LimitStatus } from '../usage/limit-status.ts';
import { openaiHeaderLimits, openaiLimits } from '../usage/openai.ts';

/**
 * Pi prints no usage limits, but shows an extension what the provider sends: headers over HTTP, and an event over
 * ChatGPT's WebSocket. This one copies only the limit data to stderr.
 * It also reports each tool call that another extension blocks, which Pi's own events show as any other failure.
 */
export const USAGE_EXTENSION = `export default (pi) => {
  const print = (event) => console.error(JSON.stringify(event));
  const relevant = /^(anthropic-ratelimit-unified-|x-codex-(primary|secondary|credits)-|retry-after$)/;
  pi.on('after_provider_response', ({ type, status, headers }) => {
    print({ type, status, headers: Object.fromEntries(Object.entries(headers).filter(([name]) => relevant.test(name))) });
  });
  const pending = new Map();
  pi.on('tool_execution_start', ({ toolCallId, args }) => void pending.set(toolCallId, args));
  pi.on('tool_result', ({ toolCallId }) => void pending.delete(toolCallId));
  pi.on('tool_execution_end', ({ toolCallId, toolName, result }) => {
    const { command, path } = pending.get(toolCallId) ?? {};
    const invalid = /^(Tool \\S+ not found|Tool call "|Validation failed|Operation aborted)/.test(result?.content?.[0]?.text);
    if (pending.delete(toolCallId) && !invalid) print({ type: 'tool_blocked', toolName, args: { command, path } });
  });
  pi.on('provider_stream_event', ({ data }) => {
    if (data?.type === 'codex.rate_limits') print(data);
  });
};
`;

export interface Reading {
  limits: LimitStatus;
  /** The Retry-After of a 429. */
  retryAfterMs: number | null;
}

/** Reads one of the extension's lines. */
export function readingOf(event: Fields): Reading | null {
  if (event.type === 'codex.rate_limits') {
    const rateLimits = { ...fields(event.rate_limits), credits: event.credits, limit_id: event.metered_limit_name };
    return { limits: openaiLimits(rateLimits), retryAfterMs: null };
  }
  if (event.type !== 'after_provider_response') return null;
  const headers = fields(event.headers);
  const read = Object.keys(headers).some((name) => name.startsWith('x-codex-'))
    ? openaiHeaderLimits
    : anthropicHeaderLimits;
  const seconds = event.status === 429 ? amount(headers['retry-after']) : null;
  return { limits: read(headers, event.status === 200), retryAfterMs: seconds === null ? null : seconds * 1000 };
}
