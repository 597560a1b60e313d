import { expect, test } from 'vitest';
import { afterAttempt, EMPTY_OUTBOX, enqueue, nextMessage } from '../../../core/alerts/outbox.ts';

const HOUR = 3_600_000;
const message = (kind, title = kind) => ({ kind, title, body: 'Words.' });
const later = (retryAfterMs = 0) => ({ kind: 'later', text: '', retryAfterMs });

test('a dead endpoint is tried ever more slowly, and given up within six hours', () => {
  let outbox = enqueue(EMPTY_OUTBOX, [message('stuck'), message('stopped')], 0);
  const tries = [];
  while (outbox.waiting.length > 0 && tries.length < 100) {
    tries.push(outbox.notBefore);
    outbox = afterAttempt(outbox, later(), outbox.notBefore);
  }

  expect(tries.slice(0, 4)).toEqual([0, 5000, 20_000, 80_000]);
  expect(tries.at(-1)).toBeGreaterThan(5.5 * HOUR);
  expect(tries.at(-1)).toBeLessThan(6 * HOUR);
});

test('a message outlasts a long sleep and a first failure after it, and says that it is late', () => {
  const outbox = afterAttempt(enqueue(EMPTY_OUTBOX, [message('stuck')], 0), later(), 9 * HOUR - 5000);

  expect(nextMessage(outbox, 9 * HOUR).body).toBe('(From 9h ago.)\nWords.');
});

test('Retry-After is waited for, and a refused message makes way for the next a second later', () => {
  const outbox = enqueue(EMPTY_OUTBOX, [message('stuck'), message('silent')], 0);
  const titles = (box, ...times) => times.map((now) => nextMessage(box, now)?.title);

  expect(titles(afterAttempt(outbox, later(90_000), 0), 89_999, 90_000)).toEqual([undefined, 'stuck']);
  expect(titles(afterAttempt(outbox, { kind: 'refused', text: '' }, 0), 999, 1000)).toEqual([undefined, 'silent']);
});

test('the queue holds one digest, and twenty messages at most', () => {
  const outbox = enqueue(enqueue(EMPTY_OUTBOX, [message('digest'), message('stuck')], 0), [message('stopped')], 1);
  const many = Array.from({ length: 50 }, (_, n) => message('stuck', n));

  expect(outbox.waiting.map(({ kind }) => kind)).toEqual(['stuck', 'stopped']);
  expect(enqueue(outbox, many, 2).waiting).toMatchObject(many.slice(30));
});
