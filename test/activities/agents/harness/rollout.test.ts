import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder, writeFiles } from '../../../support/scratch.ts';
import { exited, NOW, reducerFed } from './replay.ts';

const THREAD = '01a2ab43-c66e-70f0-a323-c7afad4c7cf0';
const CHILD = '01a2ab43-c66f-70f0-a323-000000000001';
const pathOf = (thread) => `sessions/2026/12/24/rollout-2026-12-24T22-34-35-${thread}.jsonl`;
const line = (type, payload, at = NOW) => `${JSON.stringify({ timestamp: new Date(at), type, payload })}\n`;
const spent = (thread_id, tokens, at) =>
  line('token_usage_record', { thread_id, usage: { output_tokens: tokens } }, at);
const limits = (rate_limits) => line('event_msg', { type: 'token_count', rate_limits });
const window = (used_percent, window_minutes) => ({ used_percent, window_minutes, resets_at: NOW / 1000 + 600 });
const throttled = { type: 'error', message: 'Reconnecting... 1/5 (last status: 429 Too Many Requests)' };

function codexTurn(files, request = {}) {
  vi.useFakeTimers({ now: NOW, toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const home = scratchFolder();
  writeFiles(home, files);
  const started = { type: 'thread.started', thread_id: THREAD };
  const reducer = reducerFed('codex', [started], { env: { CODEX_HOME: home }, ...request });
  return { reducer, append: (text) => appendFileSync(join(home, pathOf(THREAD)), text) };
}

test('a rollout is read as it grows, past huge lines and a line half written', () => {
  const { reducer, append } = codexTurn({ [pathOf(THREAD)]: line('response_item', { text: 'é'.repeat(600_000) }) });
  const record = spent(THREAD, 30);

  append(record.slice(0, 70));
  expect(reducer.progress().outputTokens).toBe(0);
  append(record.slice(70));
  expect(reducer.progress().outputTokens).toBe(30);
});

test("earlier turns, other sessions and a subagent's copy of its parent are not counted", () => {
  const { reducer } = codexTurn(
    {
      [pathOf(THREAD)]: spent(THREAD, 1000, NOW - 1) + spent(THREAD, 1),
      [pathOf(CHILD)]: line('session_meta', { session_id: THREAD }) + spent(THREAD, 1) + spent(CHILD, 10),
      [pathOf('other')]: line('session_meta', { session_id: 'other' }) + spent('other', 100),
    },
    { resume: { session: THREAD, outputTokens: null } },
  );

  expect(reducer.finish(exited())).toMatchObject({ outputTokens: 11, requests: 2 });
});

test("windows are told by their length, and one model's are not the account's", () => {
  const account = limits({ limit_id: 'codex', primary: window(40, 10_079), secondary: window(5, 43_200) });
  const model = limits({ limit_id: 'codex_other', primary: window(100, 300) });
  const { reducer } = codexTurn({ [pathOf(THREAD)]: account + model });
  reducer.push('stdout', JSON.stringify({ type: 'turn.failed', error: { message: 'You’ve hit your usage limit.' } }));

  expect(reducer.finish(exited(1))).toMatchObject({
    scope: 'model',
    resetsAt: NOW + 600_000,
    usage: [
      { window: 'weekly', fraction: 0.4 },
      { window: '30d', fraction: 0.05 },
    ],
  });
});

test('a full window is overage only on an account with credits to spend', () => {
  const { reducer, append } = codexTurn({ [pathOf(THREAD)]: limits({ primary: window(100, 300) }) });

  expect(reducer.progress().mustEnd).toBe(false);
  append(limits({ primary: window(100, 300), credits: { has_credits: true } }));
  expect(reducer.progress().mustEnd).toBe(true);
});

test('a throttle in mid-turn ends it after two silent minutes, unless the model is heard from', () => {
  const { reducer, append } = codexTurn({ [pathOf(THREAD)]: spent(THREAD, 5) });
  reducer.push('stdout', JSON.stringify(throttled));

  vi.setSystemTime(NOW + 60_000);
  expect(reducer.progress().mustEnd).toBe(false);
  vi.setSystemTime(NOW + 120_000);
  expect(reducer.progress().mustEnd).toBe(true);
  append(spent(THREAD, 5));
  expect(reducer.progress().mustEnd).toBe(false);
});
