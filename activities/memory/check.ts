import { type Claim, citesOf, isComponent, STATUSES } from './format/claim.ts';
import type { Fold } from './format/fold.ts';
import type { Node } from './format/front-matter.ts';
import type { MemoryRecord } from './format/record.ts';
import { isId, type Kind, pathOf, ROOT } from './layout.ts';
import { listUncached } from './listing.ts';
import { inspect, type Parsed } from './store.ts';

/** File names, so that a damaged file is reported once, not by every file that refers to it. */
type Names = Record<Kind, Set<string>>;

const NAMING = { record: 'r-0001.md', claim: 'lower-case-words.md', fold: 'f-0001.json' };

/** Every problem in the memory, as `file: cause`. It bypasses the caches. */
export function checkMemory(root: string): string[] {
  const list = (kind: Kind): Set<string> => new Set(listUncached(root, kind).names);
  const names = { record: list('record'), claim: list('claim'), fold: list('fold') };
  return [
    ...checkKind(root, 'record', names, recordFileProblems),
    ...checkKind(root, 'claim', names, claimProblems),
    ...checkKind(root, 'fold', names, foldFileProblems),
  ];
}

function checkKind<K extends Kind>(
  root: string,
  kind: K,
  names: Names,
  problemsOf: (value: Parsed[K], names: Names) => Iterable<string>,
): string[] {
  const problems: string[] = [];
  const parents = new Map<string, string[]>();
  for (const id of names[kind]) {
    const file = isId(kind, id) ? inspect(root, kind, id) : { cause: `a ${kind} is named like ${NAMING[kind]}` };
    for (const cause of 'cause' in file ? [file.cause] : problemsOf(file.value, names)) {
      problems.push(`${pathOf(kind, id)}: ${cause}`);
    }
    if ('value' in file && 'parents' in file.value) parents.set(id, file.value.parents);
  }
  return [...problems, ...findCycles(parents).map((id) => `${pathOf(kind, id)}: it is its own ancestor (a cycle)`)];
}

function* recordFileProblems(record: MemoryRecord, names: Names): Iterable<string> {
  if (!record.intact) yield 'its digest does not match: it was edited. Restore it, and correct it in a new record';
  if (record.impacts.length === 0 && !record.none) yield 'it declares no impact under "## State Impact"';
  const claims = record.impacts.filter(({ isNew }) => !isNew).map(({ claim }) => claim);
  yield* unresolved('its impact names', claims, 'claim', names);
  yield* parentProblems(record, 'record', names);
}

function* claimProblems(claim: Claim, names: Names): Iterable<string> {
  if (!claim.intact)
    yield 'its digest does not match: it was edited. Restore it, and change it with "mem fold --apply"';
  const cites = citesOf(claim);
  if (!isComponent(claim)) {
    const found = claim.statusText ? `its status is "${claim.statusText}"` : 'it has no status';
    if (!claim.status) yield `${found}, expected one of ${STATUSES.join(', ')}`;
    if (cites.length === 0) yield 'it cites no record';
  }
  yield* unresolved('it cites', cites, 'record', names);
  yield* parentProblems(claim, 'claim', names);
}

function* foldFileProblems(fold: Fold, names: Names): Iterable<string> {
  yield* unresolved('it folds', fold.folded, 'record', names);
  yield* unresolved('it wrote', [...fold.claims, ...fold.created], 'claim', names);
}

function parentProblems({ parents }: Pick<Node, 'parents'>, kind: Kind, names: Names): string[] {
  if (parents.length === 0) return [`it has no parent, expected a ${kind} or "${ROOT}"`];
  const named = parents.filter((id) => id !== ROOT);
  return unresolved('its parent is', named, kind, names);
}

function unresolved(relation: string, ids: string[], kind: Kind, names: Names): string[] {
  return [...new Set(ids)]
    .filter((id) => !names[kind].has(id))
    .map((id) => `${relation} "${id}", which is not a ${kind}`);
}

/** One node of each cycle. The stack is explicit, since a chain of records is thousands deep. */
function findCycles(parents: Map<string, string[]>): string[] {
  const cycles = new Set<string>();
  const onPath = new Map<string, boolean>();
  const stack = [...parents.keys()].map((id) => ({ id, leaving: false }));
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { id, leaving } = next;
    if (leaving) onPath.set(id, false);
    else if (onPath.get(id)) cycles.add(id);
    else if (!onPath.has(id)) {
      onPath.set(id, true);
      stack.push({ id, leaving: true }, ...(parents.get(id) ?? []).map((parent) => ({ id: parent, leaving: false })));
    }
  }
  return [...cycles];
}
