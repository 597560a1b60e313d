import { isDeepStrictEqual } from 'node:util';
import { dueAlerts } from '../../core/alerts/due.ts';
import type { AlertContext, Message } from '../../core/alerts/message.ts';
import { afterAttempt, type Delivery, EMPTY_OUTBOX, enqueue, nextMessage } from '../../core/alerts/outbox.ts';
import { redact } from '../../core/redact.ts';
import { secretsIn } from '../../core/secrets/variables.ts';
import { readWatch, removeVariables, type Watched, type WatchState, writeWatch } from '../store/alerts.ts';
import { type Environment, knownSecrets } from '../store/environment.ts';
import { type Channel, chooseChannel } from './channels.ts';
import { send } from './post.ts';
import { newWatch } from './start-watch.ts';

/** One poll of one launch. `digest` requests a digest now. */
export interface AlertPoll {
  watched: Watched;
  variables: Environment;
  context: AlertContext;
  digest: boolean;
}

/** Whether `sendAlerts` would do anything. It writes nothing, and needs no lock. */
export function hasAlertWork(poll: AlertPoll): boolean {
  const { state } = nextState(poll);
  const isDue = nextMessage(state.outbox, poll.context.now) !== null;
  return isDue || isFinished(state) || !isDeepStrictEqual(state, readWatch(poll.watched));
}

/**
 * Queues what is due, tries to send the first message, and ends a finished watch. Returns the result of the attempt, if
 * any. The caller holds the watch's lock.
 */
export async function sendAlerts(poll: AlertPoll): Promise<Delivery | null> {
  const { watched, context } = poll;
  const { state, channel } = nextState(poll);
  // The cursor and the queue move in one write, so that a crash neither loses an event nor raises it twice.
  writeWatch(watched, state);
  const message = nextMessage(state.outbox, Date.now());
  const delivery = channel && message && (await send(channel, message, context.settings.max_chars));
  if (delivery) {
    state.outbox = afterAttempt(state.outbox, delivery, Date.now());
    state.failure = delivery.kind === 'sent' ? null : delivery.text;
    state.gone = delivery.kind === 'gone' ? channel.service : null;
    writeWatch(watched, state);
  }
  if (isFinished(state)) removeVariables(watched);
  return delivery;
}

/** The journal may hold text from before the variables were known. */
export function redacted(message: Message, runId: string, variables: Environment): Message {
  const secrets = [...secretsIn(variables), ...knownSecrets(runId)];
  return { ...message, title: redact(message.title, secrets), body: redact(message.body, secrets) };
}

/** The cursor advances even with no channel, so that enabling alerts does not send old ones. */
function nextState({ watched, variables, context, digest }: AlertPoll): { state: WatchState; channel: Channel | null } {
  const before = readWatch(watched) ?? newWatch(context.view);
  const { cursor, messages } = dueAlerts(before.cursor, context, digest);
  const { channel } = chooseChannel(context.settings, variables);
  if (!channel || channel.service === before.gone) {
    return { state: { ...before, cursor, outbox: EMPTY_OUTBOX }, channel: null };
  }
  const clean = messages.map((message) => redacted(message, watched.runId, variables));
  return { state: { ...before, cursor, outbox: enqueue(before.outbox, clean, context.now) }, channel };
}

function isFinished({ cursor, outbox }: WatchState): boolean {
  return cursor.ended && outbox.waiting.length === 0;
}
