import { readFileSync } from 'node:fs';
import { messageOf } from '../../core/errors.ts';
import { type Claim, parseClaim } from './format/claim.ts';
import { type Fold, parseFold } from './format/fold.ts';
import { type MemoryRecord, parseRecord } from './format/record.ts';
import { type Kind, numberOf, pathOf } from './layout.ts';
import { CACHED_CHECKOUTS, list, stampOf } from './listing.ts';

/** The claims, and the ids of records and folds, which are loaded on demand. */
export interface Memory {
  root: string;
  /** Ids, oldest first. */
  records: string[];
  unfolded: string[];
  folds: string[];
  claims: ReadonlyMap<string, Claim>;
  /** Claims whose files cannot be read. */
  unreadable: string[];
}

export interface Parsed {
  record: MemoryRecord;
  claim: Claim;
  fold: Fold;
}

const PARSERS: { [K in Kind]: (text: string, id: string) => Parsed[K] } = {
  record: parseRecord,
  claim: parseClaim,
  fold: parseFold,
};

export function openMemory(root: string): Memory {
  const records = [...list(root, 'record').ids];
  const folds = [...list(root, 'fold').ids];
  return { root, records, folds, unfolded: findUnfolded(root, records, folds), ...loadClaims(root) };
}

/** `null` for a missing or damaged file: one bad file must not stop a run. `mem check` names the damage. */
export function load<K extends Kind>(root: string, kind: K, id: string): Parsed[K] | null {
  const result = inspect(root, kind, id);
  return 'cause' in result ? null : result.value;
}

export function inspect<K extends Kind>(root: string, kind: K, id: string): { value: Parsed[K] } | { cause: string } {
  try {
    return { value: PARSERS[kind](readFileSync(`${root}/${pathOf(kind, id)}`, 'utf8'), id) };
  } catch (error) {
    return { cause: messageOf(error) };
  }
}

export function loadAll<K extends Kind>(root: string, kind: K, ids: string[]): Parsed[K][] {
  return ids.map((id) => load(root, kind, id)).filter((value) => value !== null);
}

/** Reads one file at a time, so a search that ends early costs little. */
export function* newestFirst<K extends Kind>(root: string, kind: K, ids: string[]): Generator<Parsed[K]> {
  for (const id of ids.toReversed()) {
    const value = load(root, kind, id);
    if (value) yield value;
  }
}

function findUnfolded(root: string, records: string[], folds: string[]): string[] {
  const folded = new Set<string>();
  let candidates = records;
  for (const fold of newestFirst(root, 'fold', folds)) {
    for (const id of fold.folded) folded.add(id);
    if (!fold.reach) continue;
    const through = numberOf(fold.reach.through);
    const later = records.findLastIndex((id) => numberOf(id) <= through) + 1;
    const except = new Set(fold.reach.except);
    candidates = except.size > 0 ? records.filter((id, at) => at >= later || except.has(id)) : records.slice(later);
    break;
  }
  return candidates.filter((id) => !folded.has(id));
}

const cache = new Map<string, Map<string, { stamp: string; claim: Claim | null }>>();

/** A worker reads the claims several times an iteration, and parses only those whose files changed. */
function loadClaims(root: string): Pick<Memory, 'claims' | 'unreadable'> {
  const before = cache.get(root);
  const entries = list(root, 'claim').ids.map((id) => {
    const stamp = stampOf(`${root}/${pathOf('claim', id)}`);
    const known = before?.get(id);
    return [id, known?.stamp === stamp ? known : { stamp, claim: load(root, 'claim', id) }] as const;
  });
  if (!before && cache.size >= CACHED_CHECKOUTS) cache.clear();
  cache.set(root, new Map(entries));
  const claims = entries.flatMap(([, { claim }]) => claim ?? []).sort((a, b) => a.seq - b.seq);
  return {
    claims: new Map(claims.map((claim) => [claim.id, claim])),
    unreadable: entries.filter(([, { claim }]) => !claim).map(([id]) => id),
  };
}
