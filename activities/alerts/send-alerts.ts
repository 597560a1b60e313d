import { isDeepStrictEqual } from 'node:util';
import { due } from '../../core/alerts/due.ts';
import type { AlertContext, Message } from '../../core/alerts/message.ts';
import { type Delivery, EMPTY_OUTBOX, enqueue, nextMessage, settle } from '../../core/alerts/outbox.ts';
import { redact } from '../../core/redact.ts';
import { readWatch, removeVariables, type Watched, type WatchState, writeWatch } from '../store/alerts.ts';
import { type Environment, redactFor } from '../store/environment.ts';
import { type Channel, chooseChannel } from './channels.ts';
import { send } from './post.ts';
import { newWatch } from './start-watch.ts';

/** One look at one launch. `digest` asks for one now. */
export interface Visit {
  watched: Watched;
  variables: Environment;
  sight: AlertContext;
  digest: boolean;
}

/** Whether `attend` would do anything. It writes nothing, and needs no lock. */
export function hasAlertWork(visit: Visit): boolean {
  const { state } = planned(visit);
  const isDue = nextMessage(state.outbox, visit.sight.now) !== null;
  return isDue || isOver(state) || !isDeepStrictEqual(state, readWatch(visit.watched));
}

/**
 * Queues what is due, tries the first message, and ends a watch that has nothing left to say. Gives what came of the
 * try, if there was one. The caller holds the watch's lock.
 */
export async function sendAlerts(visit: Visit): Promise<Delivery | null> {
  const { watched, sight } = visit;
  const { state, channel } = planned(visit);
  // The cursor and the queue move in one write, so that a crash neither loses an event nor raises it twice.
  writeWatch(watched, state);
  const message = nextMessage(state.outbox, Date.now());
  const delivery = channel && message && (await send(channel, message, sight.settings.max_chars));
  if (delivery) {
    state.outbox = settle(state.outbox, delivery, Date.now());
    state.failure = delivery.kind === 'sent' ? null : delivery.text;
    state.gone = delivery.kind === 'gone' ? channel.service : null;
    writeWatch(watched, state);
  }
  if (isOver(state)) removeVariables(watched);
  return delivery;
}

/** The journal may have text from before the variables were known, and a charter's text is never redacted there. */
export function redacted(message: Message, runId: string, variables: Environment): Message {
  const clean = (text: string): string => redactFor(runId, redact(text, variables));
  return { ...message, title: clean(message.title), body: clean(message.body) };
}

/** With nowhere to send to, the cursor still moves: switching alerts on must not bring a flood of old ones. */
function planned({ watched, variables, sight, digest }: Visit): { state: WatchState; channel: Channel | null } {
  const before = readWatch(watched) ?? newWatch(sight.view);
  const { cursor, messages } = due(before.cursor, sight, digest);
  const { channel } = chooseChannel(sight.settings, variables);
  if (!channel || channel.service === before.gone) {
    return { state: { ...before, cursor, outbox: EMPTY_OUTBOX }, channel: null };
  }
  const clean = messages.map((message) => redacted(message, watched.runId, variables));
  return { state: { ...before, cursor, outbox: enqueue(before.outbox, clean, sight.now) }, channel };
}

function isOver({ cursor, outbox }: WatchState): boolean {
  return cursor.ended && outbox.waiting.length === 0;
}
