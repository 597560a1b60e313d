import { oneLine } from '../../../core/text.ts';
import { deadEndEntry, entriesOf, withoutBullet } from '../fold/negative.ts';
import { mentionsIn } from '../format/claim.ts';
import { DEAD_END, formatImpact, type MemoryRecord, resultOf } from '../format/record.ts';
import { GRAPH, numberOf, pathOf } from '../layout.ts';
import { load, loadAll, type Memory } from '../store.ts';
import { byRecency, describeClaim, frontierOf } from './claims.ts';
import type { Section } from './fit.ts';

export const WHOLE_STATE = '`ouroboros mem show` lists every claim';

/** Already more than fits in a prompt, so further files are never read. */
const MAX_ITEMS = { unfolded: 100, negative: 300 };

/** The claims share `room` characters, so a long frontier shortens their texts before it drops any. */
export function frontierSection(memory: Memory, room: number, maxText: number): Section {
  const claims = frontierOf(memory);
  const each = Math.min(maxText, Math.max(120, Math.floor(room / claims.length)));
  return {
    heading: 'Frontier',
    items: claims.map((claim) => describeClaim(claim, each)),
    empty: 'Nothing is open, broken or blocked.',
    rest: WHOLE_STATE,
    weight: 4,
  };
}

export function unfoldedSection(memory: Memory, maxResult: number): Section {
  return {
    heading: 'Unfolded records, newest first',
    items: memory.unfolded
      .slice(-MAX_ITEMS.unfolded)
      .reverse()
      .map((id) => describeUnfolded(memory.root, id, maxResult)),
    total: memory.unfolded.length,
    empty: 'None: the claims are up to date.',
    rest: `they are in ${GRAPH}/records/`,
    weight: 3,
  };
}

/** Newest first, whichever claim holds it. A recent dead end is here even if no claim does. */
export function negativeSection(memory: Memory, recent: MemoryRecord[]): Section {
  const entries = [...memory.claims.values()]
    .filter(({ negative }) => negative)
    .sort(byRecency)
    .flatMap(({ id, negative, evidence }) => {
      // An entry that mentions no record is no newer than the one after it.
      let age = numberOf(evidence.at(-1)?.record);
      return entriesOf(negative)
        .reverse()
        .map((text) => {
          const record = mentionsIn(text).at(-1);
          if (record) age = numberOf(record);
          return { text: `\`${id}\`: ${withoutBullet(text)}`, record, age, deadEnd: text.includes(DEAD_END) };
        });
    });
  const held = new Set(entries.filter(({ deadEnd }) => deadEnd).map(({ record }) => record));
  const loose = [...loadAll(memory.root, 'record', memory.unfolded.slice(-MAX_ITEMS.unfolded)), ...recent]
    .filter(({ id, deadEnd }) => deadEnd && !held.has(id))
    .map((record) => ({ text: deadEndEntry(record), age: numberOf(record.id), deadEnd: true }));
  const all = [...loose, ...entries].sort((a, b) => b.age - a.age || Number(b.deadEnd) - Number(a.deadEnd));
  return {
    heading: 'Negative knowledge: do not repeat these',
    items: all.slice(0, MAX_ITEMS.negative).map(({ text }) => `- ${oneLine(text, 800)}`),
    total: all.length,
    rest: `each claim holds its own, in ${pathOf('claim', '*')}`,
    weight: 3,
  };
}

export function describeUnfolded(root: string, id: string, maxResult: number): string {
  const record = load(root, 'record', id);
  if (!record) return `- \`${id}\` cannot be read; see \`ouroboros mem check\``;
  const impacts = record.impacts.map((impact) => `  ${oneLine(formatImpact(impact), 400)}`);
  return [describeRecord(record, maxResult), ...impacts].join('\n');
}

export function describeRecord(record: MemoryRecord, maxResult: number): string {
  const result = maxResult > 0 ? resultOf(record, maxResult) : '';
  return `- \`${record.id}\` ${oneLine(record.title, 220)}${result && ` — ${result}`}`;
}
