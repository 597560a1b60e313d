import { oneLine } from '../../../core/text.ts';
import { type MemoryRecord, resultOf } from '../format/record.ts';
import { type Draft, revise } from './draft.ts';

export const MAX_NEGATIVE = 8000;

const OLDER = "_(Older entries are in this file's git history.)_";

/** Negative knowledge as its bullets and paragraphs, oldest first. */
export function entriesOf(negative: string): string[] {
  return negative
    .split(/\n(?:[ \t]*\n)+|\n(?=[-*] )/)
    .map((entry) => entry.trim())
    .filter((entry) => entry && entry !== OLDER);
}

export function withoutBullet(entry: string): string {
  return entry.replace(/^[-*] +/, '');
}

export function failureEntry(record: MemoryRecord): string {
  const result = resultOf(record, 560);
  return `${oneLine(record.title, 200)}${result && ` — ${result}`} [rec: ${record.id}]`;
}

/** The entries, one line each, that are not yet in the claim's negative knowledge. */
export function newEntries(draft: Draft, id: string, entries: string[]): string[] {
  const line = (entry: string): string => oneLine(withoutBullet(entry), 800);
  const known = new Set(entriesOf(draft.claims.get(id)?.negative ?? '').map(line));
  return [...new Set(entries.map(line))].filter((entry) => entry && !known.has(entry));
}

/** Appends entries. When the section is full, the oldest are dropped. */
export function addNegative(draft: Draft, id: string, entries: string[]): void {
  const added = newEntries(draft, id, entries).map((entry) => `- ${entry}`);
  if (added.length === 0) return;
  let negative = [draft.claims.get(id)?.negative, ...added].filter(Boolean).join('\n');
  if (negative.length > MAX_NEGATIVE) {
    const kept = entriesOf(negative).map((entry) => `- ${withoutBullet(entry)}`);
    let size = kept.join('\n').length + OLDER.length + 2;
    while (size > MAX_NEGATIVE) size -= (kept.shift()?.length ?? 0) + 1;
    negative = `${OLDER}\n\n${kept.join('\n')}`;
  }
  revise(draft, id, { negative });
}
