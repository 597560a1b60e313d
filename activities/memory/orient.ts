import { plural } from '../../core/text.ts';
import { isFrontier } from './format/claim.ts';
import type { MemoryRecord } from './format/record.ts';
import { GRAPH, nextId } from './layout.ts';
import { loadAll, type Memory, openMemory } from './store.ts';
import { byRecency, describeClaim, treeItems } from './view/claims.ts';
import { fitSections } from './view/fit.ts';
import { describeRecord, frontierSection, negativeSection, unfoldedSection, WHOLE_STATE } from './view/sections.ts';

const RECENT = 8;

/** The actor's view of the memory, at most `maxChars` long. */
export function orient(root: string, maxChars: number): string {
  const memory = openMemory(root);
  const recent = recentlyFolded(memory);
  const latest = recent.map((record, index) => describeRecord(record, index === 0 ? 500 : 0));
  return fitSections(
    summary(memory),
    [
      frontierSection(memory, maxChars / 4, 1000),
      negativeSection(memory, recent),
      unfoldedSection(memory, 500),
      { heading: 'Latest folded records', items: latest, rest: `see ${GRAPH}/records/`, weight: 1 },
      { heading: 'Claims', items: treeItems(memory), rest: WHOLE_STATE, weight: 2 },
    ],
    maxChars,
  );
}

/** The critic's shorter view: what is open, what failed, and what the claims do not say yet. */
export function frontier(root: string, maxChars: number): string {
  const memory = openMemory(root);
  const sections = [
    frontierSection(memory, maxChars / 4, 300),
    { ...negativeSection(memory, recentlyFolded(memory)), weight: 2 },
    { ...unfoldedSection(memory, 0), weight: 1 },
  ];
  return fitSections(summary(memory), sections, maxChars);
}

/** What a scribe needs to name claims and write a fold. */
export function scribeView(root: string, maxChars: number): string {
  const memory = openMemory(root);
  const coming = nextId('record', memory.records);
  const ids = [...memory.unfolded.slice(-20), coming].join(', ');
  const others = [...memory.claims.values()].filter((claim) => !isFrontier(claim)).sort(byRecency);
  const items = others.map((claim) => describeClaim(claim, claim.status === 'superseded' ? 0 : 300));
  return fitSections(
    `The record you are writing will be ${coming}, and a fold may cite it. To fold: ${ids}.`,
    [
      unfoldedSection(memory, 300),
      frontierSection(memory, maxChars / 4, 1000),
      { heading: 'Other claims (one with no status is a component)', items, rest: WHOLE_STATE, weight: 3 },
    ],
    maxChars,
  );
}

function summary({ records, claims, unreadable }: Memory): string {
  const size = `${plural(records.length, 'record')} and ${plural(claims.size, 'claim')}`;
  const damage = unreadable.length > 0 ? ` ${plural(unreadable.length, 'more claim')} cannot be read.` : '';
  return `The memory holds ${size}.${damage} \`ouroboros mem show ID\` prints any of them whole.`;
}

function recentlyFolded({ root, records, unfolded }: Memory): MemoryRecord[] {
  const waiting = new Set(unfolded);
  const ids = records.slice(-RECENT - waiting.size).filter((id) => !waiting.has(id));
  return loadAll(root, 'record', ids.slice(-RECENT).reverse());
}
