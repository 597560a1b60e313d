import { oneLine } from '../../../core/text.ts';
import { citesOf, isComponent, mentionsIn, STATUSES } from '../format/claim.ts';
import { prose, quote } from '../format/prose.ts';
import { claimName, MACHINE, ROOT } from '../layout.ts';
import { cite, type Draft, revise } from './draft.ts';
import { addNegative, entriesOf, MAX_NEGATIVE, newEntries } from './negative.ts';
import { type ClaimInput, parseFoldInput } from './parse-input.ts';

const MAX_CURRENT = 4000;

/** A scribe's fold is restricted: it cannot change criteria, and can only add to negative knowledge. */
export interface ScribeScope {
  /** The record that comes with the fold. */
  record: string;
  /** Only the loop may change the status and title of these claims. */
  criterionIds: ReadonlySet<string>;
}

export interface Applied {
  folded: string[];
  /** Each is already corrected in the draft, so the caller may still commit it. */
  problems: string[];
}

const SCRIBE_LIMITS = { claims: 50, negativeEntries: 5 };

/** Applies a fold to the draft, which stays valid whatever the input. */
export function applyFold(draft: Draft, value: unknown, scribe: ScribeScope | null): Applied {
  const problems: string[] = [];
  const input = parseFoldInput(value, problems);
  if (scribe && input.claims.splice(SCRIBE_LIMITS.claims).length > 0) {
    problems.push(`a fold writes at most ${SCRIBE_LIMITS.claims} claims`);
  }
  const seen = new Set<string>();
  const placements: (() => void)[] = [];
  for (const entry of input.claims) {
    const report = (problem: string): void => {
      problems.push(`claim ${quote(entry.slug || entry.new || entry.title || '')}: ${problem}`);
    };
    const id = resolveName(draft, entry, scribe, report);
    if (!id) continue;
    if (seen.has(id)) report('it is given twice');
    seen.add(id);
    const edit = { draft, id, entry, scribe, report };
    writeHead(edit);
    writeText(edit);
    writeEvidence(edit);
    placements.push(() => place(edit));
  }
  // Last, since a parent may come later in the fold than its child.
  for (const placement of placements) placement();

  const unfolded = new Set(draft.memory.unfolded);
  for (const id of input.folded.filter((id) => !unfolded.has(id))) {
    problems.push(`folded: ${quote(id)} ${draft.records.has(id) ? 'is already folded' : 'is not a record'}`);
  }
  return { folded: input.folded.filter((id) => unfolded.has(id)), problems };
}

interface Edit {
  draft: Draft;
  id: string;
  entry: ClaimInput;
  scribe: ScribeScope | null;
  report: (problem: string) => void;
}

function resolveName(
  draft: Draft,
  entry: ClaimInput,
  scribe: ScribeScope | null,
  report: Edit['report'],
): string | null {
  const given = entry.slug || entry.new || '';
  if (!entry.slug === !entry.new) report('give exactly one of "slug" (an existing claim) and "new" (a name)');
  const id = draft.claims.has(given) || scribe?.criterionIds.has(given) ? given : claimName(given);
  if (given && id !== given) report('a name is lower-case words joined by hyphens, and not "root" or a record id');
  if (!id) return null;
  if (scribe && id === MACHINE) {
    report('the loop keeps this claim; give facts about the machine in "machine"');
    return null;
  }
  const exists = draft.claims.has(id);
  if (!exists && scribe?.criterionIds.has(id)) {
    report('this criterion has no claim, and only the loop can make it');
    return null;
  }
  if (entry.slug && !exists) report('there is no such claim; to make one, give the name as "new"');
  else if (!entry.slug && exists) report('it already exists; give the name as "slug"');
  return id;
}

function writeHead({ draft, id, entry, scribe, report }: Edit): void {
  const claim = draft.claims.get(id);
  const title = oneLine(entry.title ?? '', 200);
  if (claim && scribe?.criterionIds.has(id)) {
    if (entry.status && entry.status !== claim.status) report("only the loop changes a criterion's status");
    return;
  }
  if (!claim && !title) report('a new claim needs a "title"');
  const component = claim ? isComponent(claim) : Boolean(entry.component);
  if (component && entry.status) report('a component has no status');
  if (!component && entry.component) report('it has a status, so it cannot be a component');
  const status = entry.status ?? claim?.status;
  if (!component && !status) report(`give a "status" (${STATUSES.join(', ')}) or "component": true`);
  revise(draft, id, { ...(title && { title }), ...(!component && { status: status ?? 'open' }) });
}

function writeText({ draft, id, entry: { current, negative }, scribe, report }: Edit): void {
  if (current?.trim()) {
    if (current.length > MAX_CURRENT) report(`"current" has ${current.length} characters, over ${MAX_CURRENT}`);
    revise(draft, id, { current: prose(current, MAX_CURRENT) });
  }
  if (typeof negative !== 'string') return;
  if (negative.length > MAX_NEGATIVE) report(`"negative" has ${negative.length} characters, over ${MAX_NEGATIVE}`);
  const text = prose(negative, MAX_NEGATIVE);
  if (!scribe) {
    revise(draft, id, { negative: text });
    return;
  }
  const added = newEntries(draft, id, entriesOf(text));
  if (added.splice(SCRIBE_LIMITS.negativeEntries).length > 0) {
    report(`"negative" adds at most ${SCRIBE_LIMITS.negativeEntries} entries in one fold`);
  }
  addNegative(draft, id, added);
}

function writeEvidence({ draft, id, entry, scribe, report }: Edit): void {
  const cites = entry.cites ?? [];
  for (const record of new Set([...cites, ...mentionsIn(`${entry.current}\n.\n${entry.negative}`)])) {
    if (!draft.records.has(record)) report(`it cites ${quote(record)}, which is not a record`);
    else if (cites.includes(record)) cite(draft, id, record);
  }
  const claim = draft.claims.get(id);
  if (!claim || isComponent(claim)) return;
  const [mentioned] = citesOf(claim);
  if (!mentioned) report('it needs at least one record in "cites"');
  // A later fold can remove a mention, so every claim gets a line of evidence.
  const first = mentioned ?? scribe?.record;
  if (first && claim.evidence.length === 0) cite(draft, id, first);
}

function place({ draft, id, entry: { parent }, report }: Edit): void {
  const claim = draft.claims.get(id);
  if (!claim || !parent || claim.parents.includes(parent)) return;
  if (isComponent(claim)) report('a component belongs under "root"');
  else if (parent !== ROOT && !draft.claims.has(parent)) report(`its parent ${quote(parent)} is not a claim`);
  else if (ancestorsOf(draft, parent).has(id)) report(`under ${quote(parent)} it would be its own ancestor`);
  else revise(draft, id, { parents: [parent] });
}

function ancestorsOf(draft: Draft, id: string): Set<string> {
  const found = new Set([id]);
  for (const each of found) for (const parent of draft.claims.get(each)?.parents ?? []) found.add(parent);
  return found;
}
