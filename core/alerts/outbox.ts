import * as z from 'zod/mini';
import { listOf } from '../fields.ts';
import { backoffDelay } from '../limits/backoff.ts';
import { formatSpan } from '../text.ts';
import { type Message, messageSchema } from './message.ts';

/** Messages that are yet to be delivered, oldest first. They share one backoff, since they share one endpoint. */
export const outboxSchema = z.object({
  waiting: listOf(z.extend(messageSchema, { at: z.number() })),
  /** Attempts since the service's last final answer. */
  tries: z.number(),
  notBefore: z.number(),
});
export type Outbox = z.infer<typeof outboxSchema>;

/**
 * The result of one attempt. `later` may be retried, `refused` would fail again, and after `gone` the address must not
 * be used. `text` holds no secret.
 */
export type Delivery =
  { kind: 'sent' | 'refused' | 'gone'; text: string } | { kind: 'later'; text: string; retryAfterMs: number };

export const EMPTY_OUTBOX: Outbox = { waiting: [], tries: 0, notBefore: 0 };

const MINUTE = 60_000;
const MAX_WAITING = 20;
/** Pushover asks for five seconds before a retry. */
const BACKOFF_MS = [5000, 15_000, MINUTE, 2 * MINUTE, 5 * MINUTE, 15 * MINUTE];
/** Slack takes one message a second. */
export const GAP_MS = 1000;
const GIVE_UP_MS = 6 * 60 * MINUTE;
const LATE_MS = 5 * MINUTE;

/** A digest replaces an older one. A full outbox drops its oldest message. */
export function enqueue(outbox: Outbox, messages: Message[], now: number): Outbox {
  const isDigest = ({ kind }: Message): boolean => kind === 'digest' || kind === 'stopped';
  const kept = messages.some(isDigest) ? outbox.waiting.filter((message) => !isDigest(message)) : outbox.waiting;
  return { ...outbox, waiting: [...kept, ...messages.map((message) => ({ ...message, at: now }))].slice(-MAX_WAITING) };
}

/** The message to send now, if any. A late one states its age, since its figures are stale. */
export function nextMessage({ waiting: [first], notBefore }: Outbox, now: number): Message | null {
  if (!first || now < notBefore) return null;
  const { at, ...message } = first;
  return now - at < LATE_MS ? message : { ...message, body: `(From ${formatSpan(now - at)} ago.)\n${message.body}` };
}

/** The outbox after an attempt to send its first message. */
export function afterAttempt({ waiting, tries }: Outbox, delivery: Delivery, now: number): Outbox {
  if (delivery.kind === 'gone') return EMPTY_OUTBOX;
  if (delivery.kind !== 'later') return { waiting: waiting.slice(1), tries: 0, notBefore: now + GAP_MS };
  const notBefore = now + Math.max(backoffDelay(BACKOFF_MS, tries + 1), delivery.retryAfterMs);
  // Age alone is not enough: a laptop wakes with old messages before its network is up.
  const hasTried = tries + 1 >= BACKOFF_MS.length || delivery.retryAfterMs > GIVE_UP_MS;
  return { waiting: waiting.filter(({ at }) => !hasTried || notBefore - at < GIVE_UP_MS), tries: tries + 1, notBefore };
}
