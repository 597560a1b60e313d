import { lastEndedNumber } from '../journal/select.ts';
import type { RunView } from '../journal/view.ts';
import { conditionsOf } from './conditions.ts';
import { digestOf } from './digest.ts';
import type { AlertContext, Message } from './message.ts';
import { verdictAlerts } from './verdicts.ts';

/** What has been told of one launch. */
export interface Cursor {
  /** The last iteration whose verdict was looked at. */
  iteration: number;
  /** The alerts raised since the last iteration that raised none. */
  streak: Message['kind'][];
  /** For each condition, `null` while it lasts and then the time at which it went. */
  conditions: Record<string, number | null>;
  digestAt: number;
  /** The last digest has been given out. */
  ended: boolean;
}

/** A condition that is back within this long never went away. */
const RELAPSE_MS = 10 * 60_000;

/** Begins now: earlier verdicts are history, though whatever is still wrong will be told. */
export function newCursor(view: RunView, now: number): Cursor {
  return { iteration: lastEndedNumber(view), streak: [], conditions: {}, digestAt: now, ended: false };
}

/** The messages that are due, and the cursor once they have been sent. `digest` asks for one ahead of its time. */
export function due(before: Cursor, sight: AlertContext, digest = false): { cursor: Cursor; messages: Message[] } {
  const { view, settings, now } = sight;
  const cursor = { ...before };
  const wanted = ({ kind }: Pick<Message, 'kind'>): boolean => settings.on.some((trigger) => trigger === kind);
  const messages = [...newVerdicts(cursor, view, wanted), ...newConditions(cursor, sight, wanted)];
  const isTime = view.stopped
    ? !cursor.ended && (settings.every !== null || wanted({ kind: 'stopped' }))
    : settings.every !== null && now - cursor.digestAt >= settings.every;
  if (isTime || digest) {
    messages.push(digestOf(sight));
    cursor.digestAt = now;
  }
  return { cursor: { ...cursor, ended: view.stopped !== null }, messages };
}

type Filter = (message: Message) => boolean;

function newVerdicts(cursor: Cursor, view: RunView, wanted: Filter): Message[] {
  const ruled = view.iterations.filter(({ n, ruled }) => n > cursor.iteration && ruled);
  return ruled.flatMap((iteration) => {
    const alerts = verdictAlerts(view, iteration);
    const fresh = alerts.filter((alert) => wanted(alert) && !cursor.streak.includes(alert.kind));
    cursor.iteration = iteration.n;
    cursor.streak = alerts.length === 0 ? [] : [...cursor.streak, ...fresh.map(({ kind }) => kind)];
    return fresh;
  });
}

function newConditions(cursor: Cursor, sight: AlertContext, wanted: Filter): Message[] {
  const standing = conditionsOf(sight).filter(({ message }) => wanted(message));
  const told = cursor.conditions;
  const remembered = Object.entries(told)
    .map(([key, goneAt]) => [key, goneAt ?? sight.now] as const)
    .filter(([, goneAt]) => sight.now - goneAt < RELAPSE_MS);
  cursor.conditions = Object.fromEntries([...remembered, ...standing.map(({ key }) => [key, null])]);
  return standing.filter(({ key }) => !(key in told)).map(({ message }) => message);
}
