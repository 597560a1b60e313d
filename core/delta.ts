import { isMap } from './is-map.ts';

/**
 * What turns one JSON value into another. `[value]` replaces it, and `[]` removes its key. An object has a delta for each
 * key that differs. A list keeps the items `from` one index `to` another, edits some of those, and gets more at its end.
 */
export type Delta = [] | [value: unknown] | Edits | [from: number, to: number, edits: Edits, added: unknown[]];

interface Edits {
  [key: string]: Delta;
}

export function deltaBetween(before: unknown, after: unknown): Delta {
  if (after === undefined) return [];
  if (isMap(before) && isMap(after)) return editsBetween(before, after);
  if (!Array.isArray(before) || !Array.isArray(after)) return [after];
  // A list of the latest few loses its first items as it gets new ones.
  const first = before.findIndex((item) => isSame(item, after[0]));
  const from = Math.max(0, first);
  const kept = before.slice(from, from + after.length);
  const edits = editsBetween({ ...kept }, { ...after.slice(0, kept.length) });
  return [from, from + kept.length, edits, after.slice(kept.length)];
}

/** The delta may come from anyone on a cluster, so the result must be parsed. It is no larger than the two together. */
export function withDelta(before: unknown, delta: unknown): unknown {
  if (isMap(delta)) {
    const values = new Map(Object.entries(isMap(before) ? before : {}));
    for (const [key, edit] of Object.entries(delta)) values.set(key, withDelta(values.get(key), edit));
    return Object.fromEntries([...values].filter(([, value]) => value !== undefined));
  }
  if (!Array.isArray(delta)) return before;
  if (delta.length <= 1) return delta[0];
  const [from, to, edits, added] = delta;
  const kept: unknown[] = Array.isArray(before) ? before.slice(from, to) : [];
  return kept.map((item, at) => withDelta(item, edits?.[at])).concat(added);
}

function editsBetween(before: object, after: object): Edits {
  const [old, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const changed = [...new Set([...old.keys(), ...now.keys()])].filter((key) => !isSame(old.get(key), now.get(key)));
  return Object.fromEntries(changed.map((key) => [key, deltaBetween(old.get(key), now.get(key))]));
}

function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}
