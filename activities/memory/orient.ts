import { plural } from '../../core/text.ts';
import { nextId } from './layout.ts';
import { type Memory, openMemory } from './store.ts';
import { criterionNotesSection, frontierSection, settledSection, treeSection } from './view/claims.ts';
import { fitSections, type Section } from './view/fit.ts';
import { lessonSections } from './view/lessons.ts';
import { recentWorkSection, unfoldedSection } from './view/records.ts';

/** What a prompt says elsewhere, so that its view of the memory leaves it out. */
export interface Told {
  /** The ids of the charter's criteria. */
  criteria: string[];
  /** A record whose failure the hand-off describes. */
  failure?: string;
}

/** The whole memory for `mem orient`, at most `maxChars` long. */
export function orient(root: string, maxChars: number): string {
  const memory = openMemory(root);
  const { machine, failures } = lessonSections(memory);
  const sections = [frontierSection(memory, maxChars / 4, 1000), ...failures, machine];
  const unfolded = new Set(memory.unfolded);
  const folded = { ...memory, records: memory.records.filter((id) => !unfolded.has(id)), unfolded: [] };
  const recent = { ...recentWorkSection(folded), heading: 'Latest folded records', weight: 1 };
  return fitSections(
    summary(memory),
    [...sections, unfoldedSection(memory, 500), recent, treeSection(memory)],
    maxChars,
  );
}

/** The machine comes last, next to the hand-off. */
export function actorView(root: string, maxChars: number, told: Told): string {
  const memory = openMemory(root);
  const { machine, failures } = lessonSections(memory, told.failure);
  const claims = claimSections(memory, told, maxChars, { open: 1000, settled: 200 });
  return fitSections('', [recentWorkSection(memory), ...claims, ...failures, machine], maxChars);
}

/** What is open and what failed. The critic has the run's history from the journal. */
export function criticView(root: string, maxChars: number, told: Told): string {
  const memory = openMemory(root);
  const { machine, failures } = lessonSections(memory);
  return fitSections(
    '',
    [...claimSections(memory, told, maxChars, { open: 300, settled: null }), ...failures, machine],
    maxChars,
  );
}

/** What the writer of a record needs to name claims and withdraw lessons. For a fold, the claims' texts and the records too. */
export function scribeView(root: string, maxChars: number, told: Told, foldDue: boolean): string {
  const memory = openMemory(root);
  const { machine, failures } = lessonSections(memory);
  const claims = claimSections(
    memory,
    told,
    maxChars,
    foldDue ? { open: 1000, settled: 300 } : { open: 300, settled: 0 },
  );
  const records = foldDue && memory.unfolded.length > 0 ? [unfoldedSection(memory, 300)] : [];
  return fitSections('', [...records, ...claims, ...failures, machine], maxChars);
}

/** The records that a fold would cover. The last is the one about to be written. */
export function recordsToFold(root: string): string[] {
  const { records, unfolded } = openMemory(root);
  return [...unfolded.slice(-20), nextId('record', records)];
}

/** `maxText` is for each claim's text. With `settled: null`, claims that are not on the frontier are left out. */
function claimSections(
  memory: Memory,
  { criteria }: Told,
  maxChars: number,
  maxText: { open: number; settled: number | null },
): Section[] {
  const others = { ...memory, claims: new Map([...memory.claims].filter(([id]) => !criteria.includes(id))) };
  return [
    criterionNotesSection(memory, criteria, maxText.open),
    { ...frontierSection(others, maxChars / 4, maxText.open), heading: 'Open problems', empty: undefined },
    ...(maxText.settled === null ? [] : [settledSection(others, maxText.settled)]),
  ];
}

function summary({ records, claims, unreadable }: Memory): string {
  const size = `${plural(records.length, 'record')} and ${plural(claims.size, 'claim')}`;
  const damage = unreadable.length > 0 ? ` ${plural(unreadable.length, 'more claim')} cannot be read.` : '';
  return `The memory holds ${size}.${damage} \`ouroboros mem show ID\` prints any of them whole.`;
}
