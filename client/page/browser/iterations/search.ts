import type { Detail, Row } from '../../data.ts';
import { VERDICTS } from '../marks.tsx';
import { outcomeOf } from '../text/format.ts';

const AROUND = 60;

export interface Found {
  row: Row;
  /** The words around the match, when the row itself does not show it. */
  excerpt: string;
}

/** `#3` is that iteration alone. Other text is looked for as a phrase, and failing that as words in any order. */
export function search(rows: Row[], details: Record<number, Detail>, typed: string): Found[] {
  const query = normal(typed).trim();
  const number = /^#\s*(\d+)$/.exec(query)?.[1];
  if (!query || number)
    return rows.filter(({ n }) => !number || n === Number(number)).map((row) => ({ row, excerpt: '' }));
  const entries = rows.map((row) => {
    const [shown, hidden] = [shownText(row), hiddenTexts(details[row.n])];
    return { row, hidden, shown: normal(shown), all: normal([shown, ...hidden].join(' · ')) };
  });
  const words = entries.some(({ all }) => all.includes(query)) ? [query] : query.split(' ');
  return entries
    .filter(({ all }) => words.every((word) => all.includes(word)))
    .map(({ row, hidden, shown }) => ({
      row,
      excerpt: excerptOf(
        hidden,
        words.find((word) => !shown.includes(word)),
      ),
    }));
}

/** Whether a title has every word. */
export function mentions(title: string, typed: string): boolean {
  return normal(typed)
    .split(' ')
    .every((word) => normal(title).includes(word));
}

/** A phone types curly quotes, and the page draws no backticks. */
function normal(text: string): string {
  return plain(text).toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

function plain(text: string): string {
  return text.replaceAll('`', '').replace(/\s+/g, ' ');
}

function shownText(row: Row): string {
  const { n, verdict, did, reason, next, record, fold } = row;
  return [n, outcomeOf(row), verdict, verdict && VERDICTS[verdict][0], did, reason, next, record, fold].join(' · ');
}

function hiddenTexts(detail: Detail | undefined): string[] {
  if (!detail) return [];
  const { critic, findings, recordTitle, work, checks, turns } = detail;
  return [
    ...(critic ? [critic.reason, critic.question, critic.decision, critic.reply] : []),
    ...findings,
    recordTitle,
    ...(work ? [work.commit, ...work.files] : []),
    ...checks.flatMap(({ name, status, output }) => (status === 'passed' ? [] : [name, output])),
    ...turns.flatMap(({ agent, detail }) => [agent, detail]),
  ];
}

function excerptOf(texts: string[], word: string | undefined): string {
  const text = word && texts.find((each) => normal(each).includes(word));
  if (!text) return '';
  const at = normal(text).indexOf(word);
  const [start, end] = [Math.max(0, at - AROUND), at + word.length + AROUND];
  return `${start > 0 ? '…' : ''}${plain(text).slice(start, end)}${end < plain(text).length ? '…' : ''}`;
}
