import { oneLine } from '../../../core/text.ts';
import { formatNode, formatTimestamp, type Node, parseNode } from './front-matter.ts';
import { formatSections, splitAt } from './prose.ts';

export const DEAD_END = 'Dead end: ';

export interface Impact {
  claim: string;
  change: string;
  /** The claim did not exist when the record was written. */
  isNew: boolean;
}

export interface MemoryRecord extends Node {
  at: number | null;
  deadEnd: boolean;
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
  /** The sections from `## What` to `## Result`. */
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
  return { ...node, at: Date.parse(field('at')) || null, deadEnd: node.title.startsWith(DEAD_END), impacts, none };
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
  return oneLine(splitAt(written, 'Result')[1].slice(0, 4 * max), max);
}
