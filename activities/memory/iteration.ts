import { plural } from '../../core/text.ts';
import { appendRecord, nodeIdOf } from './append.ts';
import { buildRecord, type Narrative, shelvedClaim } from './build-record.ts';
import { describeChange, setCriterion } from './criterion.ts';
import { applyFold } from './fold/apply.ts';
import { commitFold, damageNotes, openForWriting } from './fold/commit.ts';
import { cite, type Draft, revise, startDraft } from './fold/draft.ts';
import { noteLessons } from './fold/lessons.ts';
import { noteImpacts, openNewClaims } from './fold/mechanical.ts';
import { isFrontier } from './format/claim.ts';
import type { Provenance } from './format/record.ts';
import { nextId, ROOT } from './layout.ts';
import { renderState } from './render.ts';
import { loadAll, type Memory, openMemory } from './store.ts';
import { removeTemporaryFiles } from './temporary-files.ts';

export interface IterationInput extends Narrative, Provenance {
  /** The idempotency key: a retry after a crash writes nothing twice. */
  key: string;
  foldDue: boolean;
  /** The scribe's fold, not yet validated. */
  fold: unknown;
}

export interface RecordedIteration {
  record: string;
  title: string;
  fold: { id: string; folded: string[] } | null;
  /** A criterion, or a claim that was on the frontier, changed status. */
  frontierMoved: boolean;
  /** Corrections made to the scribe's answer or to damaged files. */
  mended: string[];
}

/** How far back a retry looks for its own files. Only the user's `mem` commands can have written since. */
const LOOK_BACK = 20;
const MAX_NOTES = 20;

/** Writes an iteration's record, then its fold if one is due, then STATE.md. Nothing a scribe wrote makes it fail. */
export function recordIteration(root: string, input: IterationInput): RecordedIteration {
  const memory = openForWriting(root);
  const nodeId = nodeIdOf(`iteration/${input.key}`);
  const corrections: string[] = [];
  const text = buildRecord(memory, input, corrections);
  const earlier = loadAll(root, 'record', memory.records.slice(-LOOK_BACK)).find((each) => each.nodeId === nodeId);
  const record =
    earlier?.id ?? appendRecord(memory, { ...input, ...text, nodeId, parent: memory.records.at(-1) ?? ROOT });

  const due = input.foldDue || input.criteria.length > 0 || input.shelved !== null;
  const folding = due && ((earlier && earlierFold(memory, record)) || foldAll(memory, input, record, corrections));
  removeTemporaryFiles(root);
  renderState(root);
  return {
    record,
    title: earlier?.title ?? text.title,
    ...(folding || { fold: null, frontierMoved: false, mended: corrections }),
  };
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
  return capNotes(applyFold(startDraft(memory), fold, { record, criterionIds: new Set() }).problems);
}

type Folding = Omit<RecordedIteration, 'record' | 'title'>;

function earlierFold(memory: Memory, record: string): Folding | null {
  const fold = loadAll(memory.root, 'fold', memory.folds.slice(-LOOK_BACK)).find(({ step }) => step?.record === record);
  if (!fold?.step) return null;
  const { frontierMoved, mended: corrections } = fold.step;
  return { fold: { id: fold.id, folded: fold.folded }, frontierMoved, mended: corrections };
}

/** Folds every unfolded record: by the scribe's fold where it covers them, otherwise mechanically. */
function foldAll(memory: Memory, input: IterationInput, record: string, notes: string[]): Folding {
  const draft = startDraft(memory);
  const criterionIds = new Set([...input.criterionIds, ...input.criteria.map(({ id }) => id)]);
  const shelved = input.shelved && shelvedClaim(input.shelved);
  for (const change of input.criteria) setCriterion(draft, change, record);

  const given = input.fold !== null && input.fold !== undefined;
  const scribe = given
    ? applyFold(draft, input.fold, { record, criterionIds })
    : { folded: [] as string[], problems: [] };
  const left = new Set(memory.unfolded.filter((id) => !scribe.folded.includes(id)));
  if (shelved) {
    revise(draft, shelved.claim, { title: shelved.title, status: 'blocked', current: shelved.change });
    cite(draft, shelved.claim, record);
  }
  const rewritten = new Set(
    [...draft.written].filter((id) => draft.claims.get(id)?.current !== (memory.claims.get(id)?.current ?? '')),
  );
  for (const each of loadAll(memory.root, 'record', memory.unfolded)) {
    if (left.has(each.id)) openNewClaims(draft, each, criterionIds);
    noteImpacts(draft, each, rewritten);
    noteLessons(draft, each);
  }
  // Last, so that the loop's reason overrides the scribe's in this citation.
  for (const change of input.criteria) cite(draft, change.id, record, describeChange(change));

  const gaps = left.size > 0 && (given || input.foldDue) ? [`${plural(left.size, 'record')} folded mechanically`] : [];
  const corrections = [...damageNotes(draft), ...capNotes([...notes, ...scribe.problems]), ...gaps];
  const frontierMoved = hasMoved(draft, criterionIds, shelved?.claim);
  const folded = memory.unfolded;
  const id = commitFold(draft, { at: input.at, folded, step: { record, frontierMoved, mended: corrections } });
  return { fold: { id, folded }, frontierMoved, mended: corrections };
}

function hasMoved({ memory, claims, written }: Draft, criterionIds: Set<string>, shelved: string | undefined): boolean {
  return [...written].some((id) => {
    const before = memory.claims.get(id);
    if (!before || id === shelved || before.status === claims.get(id)?.status) return false;
    return criterionIds.has(id) || isFrontier(before);
  });
}

function capNotes(notes: string[]): string[] {
  const more = notes.length - MAX_NOTES;
  return more > 0 ? [...notes.slice(0, MAX_NOTES), `and ${more} more`] : notes;
}
