import type { Criterion } from './charter.ts';

const SMALL_WORDS = new Set('a an the and or of to in on is are with for by at its it'.split(' '));
/** An id names a file. */
const MAX_ID_LENGTH = 120;

/**
 * Assigns ids. Criteria that start alike are numbered in order, so removing or moving one would rename another. Pass
 * the `earlier` version's criteria, and unchanged text keeps its id.
 */
export function withIds(
  criteria: Omit<Criterion, 'id'>[],
  earlier: readonly Pick<Criterion, 'id' | 'text'>[] = [],
): Criterion[] {
  const unused = new Map(earlier.toReversed().map(({ id, text }) => [text, id]));
  const kept = criteria.map(({ text }) => {
    const id = unused.get(text);
    unused.delete(text);
    return id;
  });
  const taken = new Set(kept);
  const repeats = new Map<string, number>();
  return criteria.map((criterion, index) => {
    const stem = stemOf(criterion.text);
    let id = kept[index];
    while (!id) {
      const repeat = (repeats.get(stem) ?? 0) + 1;
      repeats.set(stem, repeat);
      const next = repeat === 1 ? stem : `${stem}-${repeat}`;
      if (!taken.has(next)) id = next;
    }
    taken.add(id);
    return { ...criterion, id };
  });
}

function stemOf(text: string): string {
  const words = (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).filter((word) => !SMALL_WORDS.has(word));
  return `gap-${words.slice(0, 5).join('-') || shortHash(text)}`.slice(0, MAX_ID_LENGTH).replace(/-$/, '');
}

/** 32-bit FNV-1a of the UTF-8. Ids are stored, so this must never change. */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(text)) hash = Math.imul(hash ^ byte, 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}
