import * as z from 'zod/mini';
import { flagOrFalse, listOf, numberOrNull } from '../fields.ts';
import { criteriaTally, verdictOf } from '../journal/facts/progress.ts';
import { awaitsCi, pullRequestLine } from '../journal/facts/pull-request.ts';
import { lastEndedNumber } from '../journal/select.ts';
import type { IterationView, RunView } from '../journal/view.ts';
import { conditionsOf } from './conditions.ts';
import { digestOf } from './digest.ts';
import { failuresCursorSchema, newFailures } from './failed-tasks.ts';
import { type AlertContext, linked, type Message, messageAbout, messageSchema } from './message.ts';

/** What has been alerted for one launch. */
export const cursorSchema = z.object({
  /** The last iteration whose verdict was processed. */
  iteration: z.number(),
  /** The alerts raised since the last iteration that raised none. */
  streak: listOf(messageSchema.shape.kind),
  /** For each condition: `null` while it lasts, then the time it cleared. */
  conditions: z.record(z.string(), numberOrNull),
  digestAt: z.number(),
  failures: z._default(failuresCursorSchema, { n: 0, at: 0 }),
  /** The final digest has been queued. */
  ended: flagOrFalse,
});
type Cursor = z.infer<typeof cursorSchema>;

/** A condition that recurs within this time is not alerted again. */
const DEBOUNCE_MS = 10 * 60_000;

/** Skips earlier verdicts. Conditions that still hold are alerted. */
export function newCursor(view: RunView, now: number): Cursor {
  const n = lastEndedNumber(view);
  return { iteration: n, streak: [], conditions: {}, digestAt: now, failures: { n, at: 0 }, ended: false };
}

/** The messages that are due, and the cursor after them. `digest` requests a digest early. */
export function dueAlerts(
  before: Cursor,
  context: AlertContext,
  digest = false,
): { cursor: Cursor; messages: Message[] } {
  const { view, settings, now } = context;
  const cursor = { ...before };
  const wanted = ({ kind }: Pick<Message, 'kind'>): boolean => settings.on.some((trigger) => trigger === kind);
  const messages = [...newVerdicts(cursor, context, wanted), ...newConditions(cursor, context, wanted)];
  const failures = newFailures(cursor.failures, view, now);
  cursor.failures = failures.cursor;
  messages.push(...failures.messages.filter(wanted).map((message) => linked(message, settings)));
  const isTime = view.stopped
    ? !cursor.ended && (settings.every !== null || wanted({ kind: 'stopped' }))
    : settings.every !== null && now - cursor.digestAt >= settings.every;
  if (isTime || digest) {
    messages.push(linked(digestOf(context), settings));
    cursor.digestAt = now;
  }
  return { cursor: { ...cursor, ended: view.stopped !== null }, messages };
}

type Filter = (message: Message) => boolean;

function newVerdicts(cursor: Cursor, { view, settings }: AlertContext, wanted: Filter): Message[] {
  const ruled = view.iterations.filter((each) => each.n > cursor.iteration && each.ruled && !awaitsCi(view, each));
  return ruled.flatMap((iteration) => {
    const alerts = verdictAlerts(view, iteration);
    const fresh = alerts.filter((alert) => wanted(alert) && !cursor.streak.includes(alert.kind));
    cursor.iteration = iteration.n;
    cursor.streak = alerts.length === 0 ? [] : [...cursor.streak, ...fresh.map(({ kind }) => kind)];
    return fresh.map((message) => linked(message, settings, iteration.n));
  });
}

function newConditions(cursor: Cursor, context: AlertContext, wanted: Filter): Message[] {
  const active = conditionsOf(context).filter(({ message }) => wanted(message));
  const alerted = cursor.conditions;
  const remembered = Object.entries(alerted)
    .map(([key, goneAt]) => [key, goneAt ?? context.now] as const)
    .filter(([, goneAt]) => context.now - goneAt < DEBOUNCE_MS);
  cursor.conditions = Object.fromEntries([...remembered, ...active.map(({ key }) => [key, null])]);
  return active.filter(({ key }) => !(key in alerted)).map(({ message }) => linked(message, context.settings));
}

const HEADLINES = {
  stuck: 'stuck',
  looping: 'looping',
  reject: 'work rejected',
  revise: 'work held for a fix',
  done_accepted: 'goal met',
};

/** The alerts for an iteration's ruling. The loop detector can report looping that the critic missed. */
function verdictAlerts(view: RunView, iteration: IterationView): Message[] {
  const { n, critic, ruled } = iteration;
  const loops = view.notices.filter((notice) => notice.n === n && notice.kind === 'looping').map(({ text }) => text);
  // The evidence comes first, since it may have overruled the critic.
  const why = [...(ruled?.reasons ?? []), critic?.reason ? `Critic: ${critic.reason}` : null];
  return (Object.keys(HEADLINES) as (keyof typeof HEADLINES)[]).flatMap((kind) => {
    const lines = [...(kind === verdictOf(iteration) ? why : []), ...(kind === 'looping' ? loops : [])];
    if (lines.length === 0) return [];
    return [
      messageAbout(view, kind, `${HEADLINES[kind]} at #${n}`, [
        ...new Set(lines),
        criteriaTally(view),
        pullRequestLine(view),
      ]),
    ];
  });
}
