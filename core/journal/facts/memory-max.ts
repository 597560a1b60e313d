import { FAILURES_TO_REPORT } from '../../limits/block.ts';
import { oneLine } from '../../text.ts';
import type { RunView } from '../view.ts';
import type { Need } from './needs.ts';
import { iterationWord } from './progress.ts';

/** What `memory_max` has ended since iteration `from` began, for an agent to read. Empty if nothing. */
export function endedForMemory({ notices }: RunView, from: number): string {
  const texts = notices.filter(({ kind, n }) => kind === 'memory' && n >= from).map(({ text }) => `- ${text}`);
  if (texts.length === 0) return '';
  const advice =
    'The same work would be ended again. Find what holds the memory, or use fewer workers or a smaller input.';
  return `${texts.slice(-5).join('\n')}\n\n${advice}`;
}

/** Running out of memory is no fault of an agent's, so no block tells of it. */
export function memoryNeed(view: RunView): Need[] {
  const since = Math.max(view.launchedAt, view.appliedAt);
  const notices = view.notices.filter(({ kind, at }) => kind === 'memory' && at >= since);
  const last = notices.at(-1);
  if (!last || view.iterations.some(({ n, endedAt }) => n > last.n && endedAt !== null)) return [];
  const streak = Array.from({ length: FAILURES_TO_REPORT }, (_, back) => last.n - back);
  if (!streak.every((n) => notices.some((notice) => notice.n === n))) return [];
  const text = `A process exceeded memory_max in each of the last ${FAILURES_TO_REPORT} ${iterationWord(view)}s. ${oneLine(last.text, 300)} Raise memory_max, or ask for work that needs less.`;
  return [{ kind: 'memory', text, command: null }];
}
