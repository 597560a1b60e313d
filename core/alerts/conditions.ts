import { type Need, needsOf } from '../journal/facts/needs.ts';
import { happeningNow } from '../journal/facts/now.ts';
import { blockedName, blockLine } from '../journal/facts/words.ts';
import { needsPerson } from '../limits/block.ts';
import type { Block } from '../limits/board.ts';
import { formatSpan } from '../text.ts';
import { type AlertContext, type Message, messageAbout } from './message.ts';

/** Something that lasts. Its `key` stays the same for as long as it does, however often the run retries. */
export interface Condition {
  key: string;
  message: Message;
}

const HOUR = 3_600_000;
/** After sleep or a reboot, the run gets this long to show that it goes on. */
const WAKING_MS = 60_000;

/** What is wrong with a live run now. */
export function conditionsOf(sight: AlertContext): Condition[] {
  const { view, status, now } = sight;
  if (view.stopped) return [];
  // A harness that was logged out at the launch was named in the terminal then.
  const blocks = view.blocks.filter(({ since }) => since >= view.launchedAt);
  return [
    ...needsOf({ ...view, blocks: [] }, status, now).map((need) => needed(sight, need, '')),
    ...blocks.filter(needsPerson).flatMap((block) => {
      const needs = needsOf({ ...view, blocks: [block], fault: null, charterEdited: false }, 'running', now);
      // Whoever ran `refresh` thinks that it is mended, and must hear again if it is not.
      return needs.map((need) => needed(sight, need, `${blockedName(block)}/${block.account}/${view.refreshedAt}`));
    }),
    ...blocks.filter((block) => isLimit(block, now)).map((block) => limited(sight, block)),
    ...silence(sight),
  ];
}

export function needLine({ text, command }: Need): string {
  return command ? `${text} ${command}` : text;
}

/** A usage limit or a reserve that still holds. */
export function isLimit({ reason, retryAt }: Block, now: number): boolean {
  return (reason === 'limit' || reason === 'reserve') && retryAt > now;
}

/** In spans, since the phone may be in another zone than the host. */
export function limitLine(block: Block, now: number): string {
  return blockLine(block, now, (at) => `in ${formatSpan(at - now)}`);
}

function needed({ view }: AlertContext, need: Need, subject: string): Condition {
  const [kind, headline] =
    need.kind === 'fault'
      ? (['engine_error', 'a step keeps failing'] as const)
      : (['needs_human', 'needs you'] as const);
  return { key: `${need.kind}/${subject}`, message: messageAbout(view, kind, headline, [needLine(need)]) };
}

function limited({ view, status, now }: AlertContext, block: Block): Condition {
  // Short limits in a row are one condition. A long one, such as a week's after five hours', is news of its own.
  const reset = block.until !== null && block.until - block.since > HOUR ? Math.round(block.until / HOUR) : '';
  const lines = [limitLine(block, now), `Now: ${happeningNow(view, status, now)}`];
  return {
    key: `limited/${blockedName(block)}/${block.account}/${reset}`,
    message: messageAbout(view, 'limited', `${blockedName(block)} is limited`, lines),
  };
}

function silence({ view, status, settings, now, heardAt, awakeMs }: AlertContext): Condition[] {
  const patience = settings.silent_after;
  if (patience === null || view.pause === 'paused') return [];
  const since = Math.max(view.lastEventAt, view.waiting?.until ?? 0, heardAt);
  if (now - since < patience || awakeMs < Math.min(patience, WAKING_MS)) return [];
  const lines = [`No sign of life for ${formatSpan(now - since)}.`, `Last seen: ${happeningNow(view, status, now)}`];
  return [{ key: `silent/${since}`, message: messageAbout(view, 'silent', 'gone silent', lines) }];
}
