import { join } from 'node:path';
import { readText } from '../store/files.ts';
import { type Claim, citesOf } from './format/claim.ts';
import type { Fold } from './format/fold.ts';
import type { MemoryRecord } from './format/record.ts';
import { isId, pathOf } from './layout.ts';
import { loadAll, openMemory } from './store.ts';

/** The whole memory but the records' text, oldest first. Files that cannot be read are left out. */
export interface Graph {
  claims: (Pick<Claim, 'id' | 'title' | 'status' | 'parents' | 'current' | 'negative'> & { cites: string[] })[];
  records: (Pick<MemoryRecord, 'id' | 'title' | 'parents' | 'at'> & { deadEnd: boolean; folded: boolean })[];
  folds: Pick<Fold, 'id' | 'at' | 'folded' | 'claims' | 'created'>[];
}

export function readGraph(root: string): Graph {
  const memory = openMemory(root);
  const unfolded = new Set(memory.unfolded);
  return {
    claims: [...memory.claims.values()].map((claim) => {
      const { id, title, status, parents, current, negative } = claim;
      return { id, title, status, parents, current, negative, cites: citesOf(claim) };
    }),
    records: loadAll(root, 'record', memory.records).map(({ id, title, parents, at, failure }) => {
      return { id, title, parents, at, deadEnd: failure !== null && failure !== 'fix', folded: !unfolded.has(id) };
    }),
    folds: loadAll(root, 'fold', memory.folds).map(({ id, at, folded, claims, created }) => {
      return { id, at, folded, claims, created };
    }),
  };
}

/** A record's file, front matter included. `id` may come from outside: anything but a record's id gives `null`. */
export function readRecord(root: string, id: string): string | null {
  return isId('record', id) ? readText(join(root, pathOf('record', id))) : null;
}
