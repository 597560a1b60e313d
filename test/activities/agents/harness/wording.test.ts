import fc from 'fast-check';
import { DateTime } from 'luxon';
import { describe, expect, test } from 'vitest';
import { classifyWording } from '../../../../activities/agents/harness/wording/classify.ts';
import { parseReset } from '../../../../activities/agents/harness/wording/reset.ts';
import wordings from '../../../fixtures/captures/wordings.json';
import { exited, NOW, reducerFed } from './replay.ts';

const KINDS = { usage_limit: 'limit', credits: 'credits', rate_limit: 'transient', overload: 'transient' };
const FAILED = {
  claude: (result) => ({ type: 'result', is_error: true, result }),
  codex: (message) => ({ type: 'turn.failed', error: { message } }),
  pi: (errorMessage) => ({ type: 'message_end', message: { role: 'assistant', stopReason: 'error', errorMessage } }),
};

describe('a message', () => {
  test.each(wordings)('from $harness is $kind: $text', ({ harness, kind, text }) => {
    const outcome = reducerFed(harness, [FAILED[harness](text)]).finish(exited(1));

    expect(outcome.kind).toBe(KINDS[kind] ?? 'error');
    if (outcome.kind === 'limit') expect(outcome.scope).toBe(text.startsWith('Opus') ? 'model' : 'account');
  });

  test.each([
    ['Daily quota exhausted for this project', 'limit'],
    ['Rate limit reached. Please try again in 20m.', 'limit'],
    ['Rate limit reached. Please try again in 1.5s.', 'transient'],
    ['Request limit exceeded, resets at 09:00 UTC', 'limit'],
    ['You have exhausted your capacity on this model.', 'limit'],
    ['Daily allowance used up.', 'limit'],
    ['Plan cap hit. The next window opens at 09:15.', 'limit'],
    ['Out of tokens until 09:45', 'limit'],
    ['You are being throttled; wait 9 seconds', 'transient'],
    ['upstream connect error or disconnect/reset before headers', 'transient'],
    ['This request requires more credits, or fewer max_tokens.', 'credits'],
    ['Your organization has been disabled.', 'auth'],
    ['The build failed. Try again in 2 hours.', 'error'],
    ['HTTP 402', 'credits'],
    ["429 Quota exceeded for quota metric 'Generate requests' and limit 'Requests per minute'", 'transient'],
    ['You exceeded your current quota. quotaId: GenerateRequestsPerMinutePerProjectPerModel', 'transient'],
    ["This request would exceed your account's rate limit of 30,000 input tokens/min", 'transient'],
    ['Quota exceeded: 200000 TPM. Try again in 10 minutes.', 'limit'],
    ["429 Quota exceeded for quota metric 'Generate requests' and limit 'Requests per day'", 'limit'],
    ['The parser handles 400 lines per second, and then crashed', 'error'],
    ['Error: 503 upstream', 'transient'],
    ['OAuth token has been revoked', 'auth'],
    ['500 tests passed, 1 failed at parser.js:429:12', 'error'],
    ['write failed: Disk quota exceeded', 'error'],
    ['RangeError: recursion limit exceeded', 'error'],
  ])('"%s" is %s', (text, kind) => {
    expect(classifyWording(text, { now: NOW, tz: 'UTC' }).kind).toBe(kind);
  });

  test.each([
    'This session belongs to another account, so nothing was sent.',
    'Sign in again with the account it belongs to. To keep your current sign-in, start a new session.',
    'To continue on the current sign-in, add --allow-account-switch',
  ])('"%s" costs the session, and not the login', (text) => {
    const outcome = reducerFed('claude', [{ ...FAILED.claude(text), api_error_status: 401 }]).finish(exited(1));

    expect(outcome).toMatchObject({ kind: 'error', cause: 'session', session: null });
  });
});

describe('a reset time', () => {
  const reset = (text, now, tz = 'UTC') => parseReset(text, { now: Date.parse(now), tz });
  const friday = '2026-12-25T03:00:00Z';

  test.each([
    ['usage limit reached|1798180434', '2026-12-25T06:33:54Z'],
    ['{"resets_at":1798180434123}', '2026-12-25T06:33:54.123Z'],
    ['{\\"resets_in_seconds\\":600}', '2026-12-25T03:10:00Z'],
    ['Retry-After: 120', '2026-12-25T03:02:00Z'],
    ['Retry-After: Fri, 25 Dec 2026 07:28:00 GMT', '2026-12-25T07:28:00Z'],
    ['Try again in 4 days 20 hours 9 minutes.', '2026-12-29T23:09:00Z'],
    ['Try again in ~180 min.', '2026-12-25T06:00:00Z'],
    ['resets in 2h30m', '2026-12-25T05:30:00Z'],
    ['please wait 1 hour and 5 minutes', '2026-12-25T04:05:00Z'],
    ['try again in about an hour', '2026-12-25T04:00:00Z'],
    ['resets in half an hour', '2026-12-25T03:30:00Z'],
    ['resets in an hour and a half', '2026-12-25T04:30:00Z'],
    ['will be restored on 01/05/2027 at 5:00 pm ET', '2027-01-05T22:00:00Z'],
    ['Your limit will reset at 12am.', '2026-12-26T00:00:00Z'],
    ['resets at noon', '2026-12-25T12:00:00Z'],
    ['resets 10 p.m. PST', '2026-12-25T06:00:00Z'],
    ['resets 1:30pm (Asia/Calcutta)', '2026-12-25T08:00:00Z'],
    ['resets 4pm (Etc/GMT+5)', '2026-12-25T21:00:00Z'],
    ['resets at 17:45 (UTC+5:30)', '2026-12-25T12:15:00Z'],
    ['resets tomorrow at 9am', '2026-12-26T09:00:00Z'],
    ['resets Monday 9am', '2026-12-28T09:00:00Z'],
    ['resets 9am on Dec 28', '2026-12-28T09:00:00Z'],
    ['resets Dec 28', '2026-12-28T00:00:00Z'],
    ['Resets Jan 18 at 4am (Europe/Vienna)', '2027-01-18T03:00:00Z'],
    ['try again at Jan 22nd, 2027 8:19 PM.', '2027-01-22T20:19:00Z'],
    ['blocked until 2nd January 2027, 14:00', '2027-01-02T14:00:00Z'],
    ['You will regain access on 2027-01-01 at 00:00 UTC.', '2027-01-01T00:00:00Z'],
    ['resets at 2026-12-25T09:15:00.000+02:00', '2026-12-25T07:15:00Z'],
    ['resets 28/12/2026 10:00', '2026-12-28T10:00:00Z'],
  ])('"%s" is %s', (text, time) => {
    expect(reset(text, friday)).toBe(Date.parse(time));
  });

  test.each([
    'Limits reset every 5h and every week.',
    'or wait for limits to reset (every 5h and every week.).',
    'try again at 10 de jul. de 2026, 11:52.',
    'try again later.',
    'resets at 25:99',
    'usage limit reached|1549924000',
    'resets Dec 20, 9am',
  ])('is not found in "%s"', (text) => {
    expect(reset(text, friday)).toBeNull();
  });

  test.each([
    ['Asia/Tokyo', '2026-12-25T05:51:00Z'],
    [':Asia/Tokyo', '2026-12-25T05:51:00Z'],
    ['JST-9', '2026-12-25T05:51:00Z'],
    ['America/New_York', '2026-12-25T19:51:00Z'],
  ])("with no zone is in the program's own, %s", (tz, time) => {
    expect(reset('try again at 2:51 PM.', friday, tz)).toBe(Date.parse(time));
  });

  test.each([
    ['that daylight saving moves', 'resets 9am', '2027-03-14T03:00:00Z', '2027-03-14T13:00:00Z'],
    ['that it skips', 'resets 2:30am', '2027-03-14T03:00:00Z', '2027-03-14T07:30:00Z'],
    ['that it repeats, the first time', 'resets 1:30am', '2026-11-01T04:00:00Z', '2026-11-01T05:30:00Z'],
    ['that it repeats, the second time', 'resets 1:30am', '2026-11-01T06:10:00Z', '2026-11-01T06:30:00Z'],
  ])('is found at an hour %s', (_, text, now, time) => {
    expect(reset(text, now, 'America/New_York')).toBe(Date.parse(time));
  });

  test.each([
    ['resets 3am', '2026-12-25T03:15:00Z'],
    ['resets 11:55pm', '2026-12-25T00:05:00Z'],
    ['resets Dec 31, 11:59pm', '2027-01-01T00:05:00Z'],
    ['limit reached|1798167600', '2026-12-25T03:00:01Z'],
  ])('"%s" has only just passed at %s, which means soon', (text, now) => {
    expect(reset(text, now)).toBe(Date.parse(now) + 30_000);
  });

  test('is read back from any zone, format and day of the year', () => {
    const formats = [
      'h:mma',
      'h:mm a',
      'HH:mm',
      'MMM d, h:mma',
      'MMMM d, yyyy h:mm a',
      'ccc HH:mm',
      'yyyy-MM-dd HH:mm',
    ];
    const zones = [
      'UTC',
      'America/New_York',
      'Europe/London',
      'Asia/Kathmandu',
      'Pacific/Auckland',
      'America/Santiago',
    ];
    const cases = fc.record({
      now: fc.integer({ min: 0, max: 2 * 525_600 }).map((minute) => Date.UTC(2026, 0, 1) + minute * 60_000),
      minutes: fc.integer({ min: 1, max: 21 * 60 }),
      format: fc.constantFrom(...formats),
      zone: fc.constantFrom(...zones),
      named: fc.boolean(),
    });
    const readsBack = ({ now, minutes, format, zone, named }) => {
      const time = DateTime.fromMillis(now + minutes * 60_000, { zone, locale: 'en-US' });
      fc.pre(time.getPossibleOffsets().length === 1);
      const text = `resets ${time.toFormat(format)}${named ? ` (${zone})` : ''}`;
      expect(parseReset(text, { now, tz: named ? 'Asia/Tokyo' : zone })).toBe(time.toMillis());
    };
    fc.assert(fc.property(cases, readsBack), { seed: 1, numRuns: 500 });
  });

  test('is in the future or absent, whatever the text', () => {
    const words = fc.constantFrom(...'resets again in at Feb 31 0 99 am h : / - | ( ) UTC+ Mon 9999 1e9 .'.split(' '));
    const text = fc.array(fc.oneof(words, words, fc.string(), fc.nat().map(String))).map((all) => all.join(' '));
    const isSane = (rest, tz) => {
      const time = parseReset(`resets ${rest}`, { now: NOW, tz });
      expect(time === null || (Number.isInteger(time) && time > NOW)).toBe(true);
    };
    fc.assert(fc.property(text, fc.string(), isSane), { seed: 2, numRuns: 500 });
  });
});

test.each([
  ['getaddrinfo ENOTFOUND api.example.com', 'network'],
  ['curl: (6) Could not resolve host: api.example.com', 'network'],
  ['Network is unreachable (os error 101)', 'network'],
  ['Connection error.', 'network'],
  ['API Error: 529 Overloaded', undefined],
])('"%s" is temporary, with the cause %s', (text, cause) => {
  expect(classifyWording(text, { now: NOW, tz: 'UTC' })).toEqual({ kind: 'transient', detail: text, cause });
});
