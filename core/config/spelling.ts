import editDistance from 'damerau-levenshtein';

/** Equal for names that differ only in case or in how their words are joined. */
export function bareName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, '');
}

/** The known name that this one is probably a typo of. A swap of neighbours is one edit. */
export function closestName(name: string, known: readonly string[]): string | null {
  const typed = bareName(name);
  let best: { name: string; edits: number } | null = null;
  for (const candidate of known) {
    const meant = bareName(candidate);
    const allowed = Math.min(meant.length, typed.length) < 3 ? 0 : meant.length < 7 ? 1 : 2;
    if (Math.abs(meant.length - typed.length) > allowed) continue;
    const edits = editDistance(typed, meant).steps;
    if (edits <= allowed && (!best || edits < best.edits)) best = { name: candidate, edits };
  }
  return best?.name ?? null;
}
