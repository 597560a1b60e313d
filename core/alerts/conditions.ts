import { type Need, needsOf } from '../journal/facts/needs.ts';
import { happeningNow } from '../journal/facts/now.ts';
import { blockNeed } from '../journal/facts/stalls.ts';
import { blockedName, blockLine } from '../journal/facts/words.ts';
import { isUsageLimit, needsUser } from '../limits/block.ts';
import type { Block } from '../limits/board.ts';
import { formatSpan } from '../text.ts';
import { type AlertContext, type Message, messageAbout } from './message.ts';

/** An ongoing problem. Its `key` stays the same across retries. */
export interface Condition {
  key: string;
  message: Message;
}

const HOUR = 3_600_000;
/** The grace period after sleep or a reboot before a run counts as silent. */
const WAKE_GRACE_MS = 60_000;

/** What is wrong with a live run now. */
export function conditionsOf(context: AlertContext): Condition[] {
  const { view, status, now } = context;
  if (view.stopped) return [];
  // A harness logged out at launch was already reported in the terminal.
  const blocks = view.blocks.filter(({ since }) => since >= view.launchedAt);
  return [
    ...needsOf({ ...view, blocks: [] }, status, now).map((need) =>
      needCondition(context, need, need.kind === 'pushed' ? String(view.refreshedAt) : ''),
    ),
    // After `refresh` the user assumes it is fixed, so alert again if it is not.
    ...blocks
      .filter(needsUser)
      .map((block) =>
        needCondition(context, blockNeed(view, block), `${blockedName(block)}/${block.account}/${view.refreshedAt}`),
      ),
    ...blocks.filter((block) => isLimit(block, now)).map((block) => limitCondition(context, block)),
    ...silenceCondition(context),
  ];
}

export function needLine({ text, command }: Need): string {
  return command ? `${text} ${command}` : text;
}

/** A usage limit or a reserve that still holds. */
export function isLimit({ reason, retryAt }: Block, now: number): boolean {
  return isUsageLimit({ reason }) && retryAt > now;
}

/** Uses durations, since the phone and the host may be in different time zones. */
export function limitLine(block: Block, now: number): string {
  return blockLine(block, now, (at) => `in ${formatSpan(at - now)}`);
}

function needCondition({ view }: AlertContext, need: Need, subject: string): Condition {
  const [kind, headline] =
    need.kind === 'fault'
      ? (['engine_error', 'a step keeps failing'] as const)
      : (['needs_human', 'needs you'] as const);
  // The words before the colon say which part of the host is failing.
  const part = need.kind === 'host' ? need.text.split(':')[0] : '';
  return {
    key: `${need.ofTask ? 'task/' : ''}${need.kind}/${subject}${part}`,
    message: messageAbout(view, kind, headline, [needLine(need)]),
  };
}

function limitCondition({ view, status, now }: AlertContext, block: Block): Condition {
  // Consecutive short limits are one condition. A long one, such as the weekly limit, gets its own alert.
  const reset = block.until !== null && block.until - block.since > HOUR ? Math.round(block.until / HOUR) : '';
  const lines = [limitLine(block, now), `Now: ${happeningNow(view, status, now)}`];
  return {
    key: `limited/${blockedName(block)}/${block.account}/${reset}`,
    message: messageAbout(view, 'limited', `${blockedName(block)} is limited`, lines),
  };
}

function silenceCondition({ view, status, settings, now, lastOutputAt, awakeMs }: AlertContext): Condition[] {
  const threshold = settings.silent_after;
  if (threshold === null || view.pause === 'paused' || view.userFlow?.stuck) return [];
  const since = Math.max(view.lastEventAt, view.waiting?.until ?? 0, lastOutputAt);
  if (now - since < threshold || awakeMs < Math.min(threshold, WAKE_GRACE_MS)) return [];
  const lines = [`No sign of life for ${formatSpan(now - since)}.`, `Last seen: ${happeningNow(view, status, now)}`];
  return [{ key: `silent/${since}`, message: messageAbout(view, 'silent', 'gone silent', lines) }];
}
