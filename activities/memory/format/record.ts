import { oneLine } from '../../../core/text.ts';
import { formatNode, formatTimestamp, type Node, parseNode } from './front-matter.ts';
import { type Lessons, parseLessons } from './lessons.ts';
import { formatSections, splitAt } from './prose.ts';

/**
 * How the title of a failed iteration starts. A `fix` is worth finishing, and the other two are not to be tried again.
 * The kind is in the title so that the Python Ouroboros, which knows only dead ends, shows it too.
 */
export const FAILURE_PREFIX = {
  dead_end: 'Dead end: ',
  fix: 'Fix and resubmit: ',
  undone: 'Undone by the owner: ',
} as const;
export type FailureKind = keyof typeof FAILURE_PREFIX;

export const NOT_RECORDED = '_(not recorded)_';

export interface Impact {
  claim: string;
  change: string;
  /** The claim did not exist when the record was written. */
  isNew: boolean;
}

export interface MemoryRecord extends Node {
  at: number | null;
  failure: FailureKind | null;
  lessons: Lessons;
  impacts: Impact[];
  /** Why the record changes no claim. */
  none: string | null;
}

/** When and where in git a record was made. */
export interface Provenance {
  at: number;
  branch: string | null;
  commit: string | null;
}

export interface RecordDraft extends Provenance {
  title: string;
  parent: string;
  nodeId: string;
  /** The sections from `## What` to `## Result`, and `## Lessons` if there are any. */
  body: string;
  impacts: Impact[];
  /** Written when there is no impact. */
  none: string;
}

export function parseRecord(text: string, id: string): MemoryRecord {
  const { node, field } = parseNode(text, id, 'record');
  const [, declared] = splitAt(node.body, 'State Impact');
  const impacts = [...declared.matchAll(/^- (NEW )?(\S+) — (\S.*)$/gm)].map(([, isNew, claim = '', change = '']) => ({
    claim,
    change,
    isNew: Boolean(isNew),
  }));
  const none = /^none:[ \t]*(\S.*)$/m.exec(declared)?.[1] ?? null;
  const at = Date.parse(field('at')) || null;
  return { ...node, at, failure: failureOf(node.title), lessons: parseLessons(node.body), impacts, none };
}

/** The kind of failure that a record's title, or an entry of negative knowledge, names. */
export function failureOf(text: string): FailureKind | null {
  return (Object.keys(FAILURE_PREFIX) as FailureKind[]).find((kind) => text.startsWith(FAILURE_PREFIX[kind])) ?? null;
}

export function formatRecord(id: string, draft: RecordDraft): string {
  const at = formatTimestamp(draft.at);
  const recorded = Object.entries({ at, branch: draft.branch, commit: draft.commit }).flatMap(([name, value]) =>
    value ? `- ${name}: ${oneLine(value, 300)}` : [],
  );
  const generated = formatSections({
    Recorded: recorded.join('\n'),
    'State Impact': draft.impacts.map(formatImpact).join('\n') || `none: ${draft.none}`,
  });
  return formatNode(
    { id, kind: 'record', title: draft.title, parents: [draft.parent], at, node_id: draft.nodeId },
    `${draft.body.trimEnd()}\n\n${generated}`,
  );
}

export function formatImpact({ claim, change, isNew }: Impact): string {
  return `- ${isNew ? 'NEW ' : ''}${claim} — ${change}`;
}

/** The start of a record's `## Result`, on one line. */
export function resultOf(record: MemoryRecord, max: number): string {
  const [written] = splitAt(record.body, 'Recorded');
  const [result] = splitAt(splitAt(written, 'Result')[1], 'Lessons');
  const text = oneLine(result.replace(NOT_RECORDED, '').slice(0, 4 * max), max);
  // Half a sentence can say the opposite of the whole.
  const lastSentenceEnd = text.endsWith('…') ? text.lastIndexOf('. ') : -1;
  return lastSentenceEnd > max / 2 ? `${text.slice(0, lastSentenceEnd + 1)} …` : text;
}
