import { accountLabel } from '../../core/chain.ts';
import { checksMs, elapsedMs, spendingOf, timeWaited } from '../../core/journal/facts/spending.ts';
import { WAIT_WORDS } from '../../core/journal/facts/words.ts';
import { type Blocks, cell, section, table } from '../../core/report/markdown.ts';
import type { Sources } from '../../core/report/sources.ts';
import { formatCount, formatDollars, formatPercent, formatSpan } from '../../core/text.ts';
import { spentWords } from '../status/phrases.ts';

export function costsSection(sources: Sources): Blocks {
  const { view, status, now } = sources;
  const asleep = view.asleepMs > 0 ? ` The machine was asleep for ${formatSpan(view.asleepMs)} of that time.` : '';
  const usage = view.usage.map(({ harness, account, window, fraction, share }) => [
    cell(accountLabel({ harness, account })),
    cell(window),
    formatPercent(fraction),
    formatPercent(share),
  ]);
  return section('Time, tokens and usage', [
    `In all: ${formatSpan(elapsedMs(view, status, now))}, ${spentWords(view)}.${asleep}`,
    spendingTable(sources),
    table(['Harness', 'Window', 'Last reading', 'Used during the run'], usage, 2),
    view.usage.some(({ share }) => share > 1) && 'More than 100% is the sum over several resets of a window.',
  ]);
}

function spendingTable({ view, status, now }: Sources): string | false {
  const checking = checksMs(view.iterations);
  const rows = [
    ...spendingOf(view).map(({ role, agent, ms, turns, outputTokens, costUsd }) => [
      `${role} on ${cell(agent)}`,
      formatSpan(ms),
      String(turns),
      formatCount(outputTokens),
      costUsd === null ? '' : formatDollars(costUsd),
    ]),
    ...(checking > 0 ? [['checks', formatSpan(checking)]] : []),
    ...timeWaited(view, status === 'interrupted' ? view.lastEventAt : now)
      .filter(({ ms }) => ms >= 1000)
      .map(({ reason, ms }) => [WAIT_WORDS[reason], formatSpan(ms)]),
  ];
  return table(['Spent on', 'Time', 'Turns', 'Output tokens', ...(view.costUsd ? ['Cost'] : [])], rows, 1);
}
