import { oneLine } from '../../../core/text.ts';
import { readCharterRecord } from '../format/charter-record.ts';
import { formatImpact, type MemoryRecord, resultOf } from '../format/record.ts';
import { GRAPH } from '../layout.ts';
import { load, loadAll, type Memory } from '../store.ts';
import type { Section } from './fit.ts';

/** Already more than fits in a prompt, so further files are never read. */
export const MAX_UNFOLDED = 100;
const RECENT = 8;

/** What a fold has to cover. A failure is only named, since the sections on failures give its reason. */
export function unfoldedSection(memory: Memory, maxResult: number): Section {
  return {
    heading: 'Unfolded records, newest first',
    items: memory.unfolded
      .slice(-MAX_UNFOLDED)
      .reverse()
      .map((id) => describeUnfolded(memory.root, id, maxResult)),
    total: memory.unfolded.length,
    empty: 'None: the claims are up to date.',
    rest: `they are in ${GRAPH}/records/`,
    weight: 3,
  };
}

/** What was done lately, without failures and charters. Results are given where no claim has them yet, and for the latest. */
export function recentWorkSection(memory: Memory): Section {
  const unfolded = loadAll(memory.root, 'record', memory.unfolded.slice(-MAX_UNFOLDED).reverse());
  const items = [...unfolded, ...recentlyFolded(memory)]
    .filter((record) => !record.failure && !readCharterRecord(record))
    .map((record, index) => describeRecord(record, index === 0 || unfolded.includes(record) ? 500 : 0));
  return { heading: 'Recent work, newest first', items, rest: `see ${GRAPH}/records/`, weight: 3 };
}

/** Newest first. */
export function recentlyFolded({ root, records, unfolded }: Memory): MemoryRecord[] {
  const waiting = new Set(unfolded);
  const ids = records.slice(-RECENT - waiting.size).filter((id) => !waiting.has(id));
  return loadAll(root, 'record', ids.slice(-RECENT).reverse());
}

export function describeUnfolded(root: string, id: string, maxResult: number): string {
  const record = load(root, 'record', id);
  if (!record) return `- \`${id}\` cannot be read; see \`ouroboros mem check\``;
  const impacts = record.impacts.map((impact) => `  ${oneLine(formatImpact(impact), 400)}`);
  return [describeRecord(record, record.failure ? 0 : maxResult), ...impacts].join('\n');
}

function describeRecord(record: MemoryRecord, maxResult: number): string {
  const result = maxResult > 0 ? resultOf(record, maxResult) : '';
  return `- \`${record.id}\` ${oneLine(record.title, 220)}${result && ` — ${result}`}`;
}
