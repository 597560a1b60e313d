import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { replay } from './replay.ts';

/** Each capture's name matches one row, the first that fits. A capture that matches none ended well. */
const ENDINGS = [
  [/usage-limit-(opus|model|fallback-model)|^codex.usage-limit-model/, { kind: 'limit', scope: 'model' }],
  [/usage-limit-(?!mid-turn-resumed)|extension-limit/, { kind: 'limit', scope: 'account' }],
  [/auth-401|not-logged-in/, { kind: 'auth' }],
  [/credit-exhausted/, { kind: 'credits' }],
  [/connection-refused/, { kind: 'transient', cause: 'network' }],
  [/429(?!-then-ok)|overload-(?!fallback)|server-500|connection-refused|stream-cut$/, { kind: 'transient' }],
  [/unknown-model/, { kind: 'error', cause: 'model' }],
  [/context-too-long/, { kind: 'error', cause: 'context' }],
  [/resume-unknown(-uuid)?$|id-reused|pi.resume-other-cwd/, { kind: 'error', cause: 'session', session: null }],
  [/mid-tool|after-kill-first/, { kind: 'error', cause: 'other' }],
  [/bypass-as-root|flag-order-second|0.74.2.resume-assigned/, { kind: 'error', cause: 'other' }],
  [/readonly-plan|structured-invalid/, { kind: 'error', cause: 'other' }],
];

const names = readdirSync(new URL('../../../fixtures/captures', import.meta.url), { recursive: true })
  .filter((file) => file.endsWith('.jsonl'))
  .map((file) => file.replace('.jsonl', ''));

test.each(names.map((name) => [name, ENDINGS.find(([pattern]) => pattern.test(name))?.[1]]))(
  '%s is classified rightly',
  (name, failure) => {
    const ok = { kind: 'ok', text: expect.stringMatching(/\w/), session: expect.any(String) };
    expect(replay(name)).toMatchObject(failure ? { ...failure, detail: expect.stringMatching(/\w/) } : ok);
  },
);

test.each([
  ['claude/usage-limit-opus', '2026-12-29T03:33:59Z'],
  ['claude/usage-limit-next-year', '2027-01-01T02:00:00Z'],
  ['codex/usage-limit-5h', '2026-12-25T06:34:00Z'],
  ['codex/usage-limit-same-day', '2026-12-25T03:40:00Z'],
  ['codex/usage-limit-weekly', '2026-12-29T03:34:00Z'],
  ['codex/usage-limit-no-reset', null],
  ['pi/usage-headers-extension-limit', '2026-12-25T06:38:11Z'],
  ['pi/usage-limit-5h', null],
])('%s resets at %s', (name, time) => {
  expect(replay(name).resetsAt).toBe(time && Date.parse(time));
});

describe('what a turn spent', () => {
  test.each(['claude', 'codex', 'pi'])('%s: all of its requests', (cli) => {
    expect(replay(`${cli}/success-edit`)).toMatchObject({ text: 'Done.', outputTokens: 42, requests: 2 });
  });

  test.each(['claude', 'codex', 'pi'])('%s: none of the session before it', (cli) => {
    const first = replay(`${cli}/resume-first`);
    const resume = { session: first.session, outputTokens: first.sessionOutputTokens };

    expect([first.outputTokens, replay(`${cli}/resume-second`, { resume }).outputTokens]).toEqual([30, 7]);
  });

  test("a subagent's, once, though each result repeats the total", () => {
    expect(replay('claude/subagent')).toMatchObject({ outputTokens: 80, requests: 4, costUsd: 0.0016 });
  });

  test('what came before a limit', () => {
    expect(replay('claude/usage-limit-mid-turn-first')).toMatchObject({ outputTokens: 20, requests: 1, text: '' });
  });
});

test.each([
  ['claude/usage-ok', { '5h': 0.44, weekly: 0.18 }],
  ['claude/usage-limit-opus', { '5h': 0.2, weekly: 0.6 }],
  ['claude/usage-overage', { '5h': 1 }],
  ['claude/subscription-429-no-headers', {}],
  ['pi/usage-headers-extension-ok', { '5h': 0.42, weekly: 0.17 }],
])('%s shows the usage %o', (name, fractions) => {
  expect(Object.fromEntries(replay(name).usage.map(({ window, fraction }) => [window, fraction]))).toEqual(fractions);
});
