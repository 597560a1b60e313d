import { iterationWord } from '../../core/journal/facts/progress.ts';
import { blockLine } from '../../core/journal/facts/words.ts';
import { shownBlocks } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { formatCount, formatDollars, formatPercent, formatSpan, plural } from '../../core/text.ts';
import { formatMoment } from '../terminal/clock.ts';

type Block = RunView['blocks'][number];

/** Excludes agents whose turns keep failing, which are shown as needs. */
export function activeBlocks(view: RunView, now: number): Block[] {
  return shownBlocks(view, now).filter(({ reason }) => reason !== 'failing');
}

/** `claude: usage limit, resets 02:50 (in 47m)`. */
export function blockWords(block: Block, now: number): string {
  return blockLine(block, now, (at) => when(at, now));
}

/** Readings of windows that have not been reset since. */
export function currentUsage({ usage }: RunView, now: number): RunView['usage'] {
  return usage.filter(({ resetsAt }) => resetsAt === null || resetsAt > now);
}

/** Each condition that will end the run, as a phrase that follows "stops". */
export function stopConditions(view: RunView, now: number): string[] {
  const { deadline, max_iterations, max_usage, max_cost_usd, on_done_accepted, max_stuck, budget } = view.stops;
  return [
    view.backlog && 'when no task is left',
    deadline && `at ${when(deadline.at, now)}`,
    max_iterations !== null && `after ${plural(max_iterations, iterationWord(view))}`,
    budget !== undefined && `at ${formatCount(budget)} output tokens`,
    max_usage !== null && `at ${formatPercent(max_usage)} usage`,
    max_cost_usd !== null && `at ${formatDollars(max_cost_usd)}`,
    on_done_accepted !== null && !view.backlog && `at ${plural(on_done_accepted, 'accepted "done" verdict')}`,
    max_stuck !== null && !view.backlog && `at ${plural(max_stuck, '"stuck" verdict')}`,
  ].filter((phrase) => typeof phrase === 'string');
}

/** `81.2k output tokens, $4.10`. */
export function spentWords({ outputTokens, costUsd }: RunView): string {
  // Not every harness counts them.
  const tokens = outputTokens > 0 ? `${formatCount(outputTokens)} output tokens` : 'no tokens counted';
  return `${tokens}${costUsd ? `, ${formatDollars(costUsd)}` : ''}`;
}

function when(at: number, now: number): string {
  return `${formatMoment(at, now)} (${at > now ? `in ${formatSpan(at - now)}` : 'past'})`;
}
