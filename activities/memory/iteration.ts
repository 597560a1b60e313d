import { plural } from '../../core/text.ts';
import { appendRecord, nodeIdOf } from './append.ts';
import { describeChange, setCriterion } from './criterion.ts';
import { applyPlan } from './fold/apply.ts';
import { commitFold, damageNotes, openForWriting } from './fold/commit.ts';
import { cite, type Draft, revise, startDraft } from './fold/draft.ts';
import { noteDeadEnd, noteImpacts, openNewClaims } from './fold/mechanical.ts';
import { isFrontier } from './format/claim.ts';
import type { Provenance } from './format/record.ts';
import { nextId, ROOT } from './layout.ts';
import { renderState } from './render.ts';
import { loadAll, type Memory, openMemory } from './store.ts';
import { sweep } from './sweep.ts';
import { type Narrative, shelfOf, writeUp } from './write-up.ts';

export interface IterationInput extends Narrative, Provenance {
  /** Names the step, so that a repeat of it after a crash writes nothing twice. */
  key: string;
  foldDue: boolean;
  /** The scribe's fold, as it came. */
  fold: unknown;
}

export interface RecordedIteration {
  record: string;
  title: string;
  fold: { id: string; folded: string[] } | null;
  /** A criterion, or a claim that was on the frontier, changed status. */
  frontierMoved: boolean;
  /** What was wrong in the scribe's answer or on disk, and was put right. */
  mended: string[];
}

/** How far back a repeated step looks for its own files. Only a person's `mem` commands can have come between. */
const LOOK_BACK = 20;
const MAX_NOTES = 20;

/** Writes an iteration's record, then its fold if one is due, then STATE.md. Nothing a scribe wrote makes it fail. */
export function recordIteration(root: string, input: IterationInput): RecordedIteration {
  const memory = openForWriting(root);
  const nodeId = nodeIdOf(`iteration/${input.key}`);
  const mended: string[] = [];
  const text = writeUp(memory, input, mended);
  const earlier = loadAll(root, 'record', memory.records.slice(-LOOK_BACK)).find((each) => each.nodeId === nodeId);
  const record =
    earlier?.id ?? appendRecord(memory, { ...input, ...text, nodeId, parent: memory.records.at(-1) ?? ROOT });

  const due = input.foldDue || input.criteria.length > 0 || input.shelved !== null;
  const folding = due && ((earlier && earlierFold(memory, record)) || foldAll(memory, input, record, mended));
  sweep(root);
  renderState(root);
  return { record, title: earlier?.title ?? text.title, ...(folding || { fold: null, frontierMoved: false, mended }) };
}

export function unfoldedCount(root: string): number {
  return openMemory(root).unfolded.length;
}

/** What is wrong with a scribe's fold, which may cite and fold the record that is about to be written. */
export function foldProblems(root: string, fold: unknown): string[] {
  const memory = openMemory(root);
  const record = nextId('record', memory.records);
  memory.records.push(record);
  memory.unfolded.push(record);
  return fewest(applyPlan(startDraft(memory), fold, { record, gates: new Set() }).problems);
}

type Folding = Omit<RecordedIteration, 'record' | 'title'>;

function earlierFold(memory: Memory, record: string): Folding | null {
  const fold = loadAll(memory.root, 'fold', memory.folds.slice(-LOOK_BACK)).find(({ step }) => step?.record === record);
  if (!fold?.step) return null;
  const { frontierMoved, mended } = fold.step;
  return { fold: { id: fold.id, folded: fold.folded }, frontierMoved, mended };
}

/** Folds every unfolded record: by the scribe's fold as far as that goes, and mechanically for the rest. */
function foldAll(memory: Memory, input: IterationInput, record: string, notes: string[]): Folding {
  const draft = startDraft(memory);
  const gates = new Set([...input.gates, ...input.criteria.map(({ id }) => id)]);
  const shelf = input.shelved && shelfOf(input.shelved);
  for (const change of input.criteria) setCriterion(draft, change, record);

  const given = input.fold !== null && input.fold !== undefined;
  const scribe = given ? applyPlan(draft, input.fold, { record, gates }) : { folded: [] as string[], problems: [] };
  const left = new Set(memory.unfolded.filter((id) => !scribe.folded.includes(id)));
  if (shelf) {
    revise(draft, shelf.claim, { title: shelf.title, status: 'blocked', current: shelf.change });
    cite(draft, shelf.claim, record);
  }
  const rewritten = new Set(
    [...draft.written].filter((id) => draft.claims.get(id)?.current !== (memory.claims.get(id)?.current ?? '')),
  );
  for (const each of loadAll(memory.root, 'record', memory.unfolded)) {
    if (left.has(each.id)) openNewClaims(draft, each, gates);
    noteImpacts(draft, each, rewritten);
    noteDeadEnd(draft, each);
  }
  // Last, so that it is the loop's reason that stands beside this record.
  for (const change of input.criteria) cite(draft, change.id, record, describeChange(change));

  const gaps = left.size > 0 && (given || input.foldDue) ? [`${plural(left.size, 'record')} folded mechanically`] : [];
  const mended = [...damageNotes(draft), ...fewest([...notes, ...scribe.problems]), ...gaps];
  const frontierMoved = hasMoved(draft, gates, shelf?.claim);
  const folded = memory.unfolded;
  const id = commitFold(draft, { at: input.at, folded, step: { record, frontierMoved, mended } });
  return { fold: { id, folded }, frontierMoved, mended };
}

function hasMoved({ memory, claims, written }: Draft, gates: Set<string>, shelved: string | undefined): boolean {
  return [...written].some((id) => {
    const before = memory.claims.get(id);
    if (!before || id === shelved || before.status === claims.get(id)?.status) return false;
    return gates.has(id) || isFrontier(before);
  });
}

function fewest(notes: string[]): string[] {
  const more = notes.length - MAX_NOTES;
  return more > 0 ? [...notes.slice(0, MAX_NOTES), `and ${more} more`] : notes;
}
