// What `claude -p` prints, as in test/fixtures/captures/claude.
import { randomUUID } from 'node:crypto';
import { writeSync } from 'node:fs';

const session = randomUUID();
const streaming = process.argv.includes('stream-json');

export function begin() {
  emit({ type: 'system', subtype: 'init' });
}

export function answer(text) {
  conclude(text, {}, { is_error: false, terminal_reason: 'completed', usage: { output_tokens: 50 } });
}

export function usageLimit(until) {
  const info = { status: 'rejected', resetsAt: until / 1000, rateLimitType: 'five_hour', isUsingOverage: false };
  emit({ type: 'rate_limit_event', rate_limit_info: info });
  const time = new Date(until).toLocaleTimeString('en-US', { timeStyle: 'short', timeZone: 'UTC' });
  const reset = time.replace(/\s/, '').toLowerCase();
  refuse(`You've hit your 5-hour limit · resets ${reset} (UTC)`, { api_error: 'usage_limit_reached' });
}

export function passing429() {
  refuse('API Error: Request rejected (429) · This request would exceed the rate limit for your organization.', {});
}

function refuse(text, reason) {
  const status = { api_error_status: 429, api_error_type: 'rate_limit_error', ...reason };
  const result = { is_error: true, terminal_reason: 'api_error', usage: { output_tokens: 0 }, ...status };
  conclude(text, { error: 'rate_limit', is_api_error_message: true, ...status }, result);
}

function conclude(text, said, result) {
  const model = result.is_error ? '<synthetic>' : 'claude-sonnet';
  const message = { id: randomUUID(), type: 'message', role: 'assistant', model, content: [{ type: 'text', text }] };
  emit({ type: 'assistant', message, parent_tool_use_id: null, ...said });
  emit({ type: 'result', subtype: 'success', num_turns: 1, result: text, ...result });
  if (!streaming) print(text);
  process.exit(result.is_error ? 1 : 0);
}

function emit(event) {
  if (streaming) print(JSON.stringify({ ...event, session_id: session }));
}

function print(line) {
  writeSync(1, `${line}\n`);
}
