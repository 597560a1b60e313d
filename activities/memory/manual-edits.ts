import { randomUUID } from 'node:crypto';
import { UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { appendRecord } from './append.ts';
import { applyFold } from './fold/apply.ts';
import { commitFold, damageNotes, openForWriting } from './fold/commit.ts';
import { startDraft } from './fold/draft.ts';
import { noteLessons } from './fold/lessons.ts';
import { lines, quote } from './format/prose.ts';
import type { Impact, Provenance } from './format/record.ts';
import { isId, ROOT } from './layout.ts';
import { renderState } from './render.ts';
import { loadAll, type Memory } from './store.ts';

// Invalid input is refused, since the user can try again. A scribe's input is corrected instead.

export interface ManualRecord extends Provenance {
  title: string;
  body: string;
  impacts: Impact[];
  none: string | null;
  /** The latest record when `null`. */
  parent: string | null;
}

/** Writes a record and returns its id. */
export function writeManualRecord(root: string, given: ManualRecord): string {
  const memory = openForWriting(root);
  const whole = (text: string): string => oneLine(text, Number.POSITIVE_INFINITY);
  const record = {
    ...given,
    title: whole(given.title),
    body: lines(given.body),
    impacts: given.impacts.map((impact) => ({ ...impact, change: whole(impact.change) })),
    none: whole(given.none ?? ''),
    parent: given.parent ?? memory.records.at(-1) ?? ROOT,
  };
  refuse('record', [...recordProblems(memory, record)]);
  const body = /^## /m.test(record.body) ? record.body : `## What\n\n${record.body}`;
  const id = appendRecord(memory, { ...record, body, nodeId: randomUUID() });
  renderState(root);
  return id;
}

/** Applies a fold. The failures and lessons of its records are applied, as in the loop's own folds. */
export function applyManualFold(
  root: string,
  input: unknown,
  at: number,
): { id: string; folded: string[]; claims: string[]; notes: string[] } {
  const draft = startDraft(openForWriting(root));
  const { folded, problems } = applyFold(draft, input, null);
  if (problems.length + folded.length + draft.written.size === 0) problems.push('it names no claim and no record');
  refuse('fold', problems);
  const oldestFirst = draft.memory.unfolded.filter((id) => folded.includes(id));
  for (const record of loadAll(root, 'record', oldestFirst)) noteLessons(draft, record);
  const id = commitFold(draft, { at, folded });
  renderState(root);
  return { id, folded, claims: [...draft.written], notes: damageNotes(draft) };
}

function* recordProblems(memory: Memory, record: ManualRecord & { parent: string }): Iterable<string> {
  const { title, body, impacts, none, parent } = record;
  if (!title) yield 'the title is empty';
  if (!body) yield 'the body is empty; write "## What", "## Why", "## Method" and "## Result"';
  if (/^## (?:Recorded|State Impact)\s*$/m.test(body)) {
    yield 'the body has a "## Recorded" or "## State Impact" section; remove it, since those two are added for you';
  }
  if (!none && impacts.length === 0) yield 'it declares no impact; give --impact, --new or --none';
  if (none && impacts.length > 0) yield '--none cannot go with --impact or --new';
  for (const { claim, change, isNew } of impacts) {
    const exists = memory.claims.has(claim);
    if (!change) yield `the impact on ${quote(claim)} does not say what changed`;
    if (!isNew && !exists) yield `${quote(claim)} is not a claim; for one that does not exist yet, use --new`;
    if (isNew && exists) yield `${quote(claim)} already exists; use --impact`;
    if (isNew && !isId('claim', claim)) yield `${quote(claim)} is no name for a claim; use lower-case-words`;
  }
  if (parent !== ROOT && !memory.records.includes(parent))
    yield `the parent ${quote(parent)} is not a record or "root"`;
}

function refuse(what: string, problems: string[]): void {
  if (problems.length === 0) return;
  throw new UsageError(`the ${what} was not written:\n${problems.map((problem) => `  - ${problem}`).join('\n')}`);
}
