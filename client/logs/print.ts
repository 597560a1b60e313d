import { oneLine } from '../../core/text.ts';
import { formatDay, formatTime } from '../terminal/clock.ts';
import { terminalWidth, wrap } from '../terminal/layout.ts';
import { say, styled } from '../terminal/output.ts';
import type { LogEntry } from './entries.ts';

export type PrintEntry = (at: number, n: number | null, entry: LogEntry) => void;

const MAX_TEXT = 600;

/** Returns a function that prints an entry, preceded by the date when it changes. */
export function entryPrinter(): PrintEntry {
  let day = '';
  return (at, n, { label, text, colour }) => {
    if (day !== formatDay(at)) say(styled('dim', formatDay(at)));
    day = formatDay(at);
    const margin = `${formatTime(at)} ${(n ? `#${n}` : '').padEnd(4)} `;
    const indent = margin.length + 10;
    const [first = [], ...rest] = wrap([oneLine(text, MAX_TEXT)], terminalWidth() - indent);
    say(styled('dim', margin), styled(colour ?? 'bold', label.padEnd(10)), ...first);
    for (const line of rest) say(' '.repeat(indent), ...line);
  };
}
