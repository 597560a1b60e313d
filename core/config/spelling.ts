/** Equal for names that differ only in case or in how their words are joined. */
export function bareName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, '');
}

/** The known name that this one is probably a typo of. */
export function closestName(name: string, known: readonly string[]): string | null {
  const typed = bareName(name);
  let best: { name: string; edits: number } | null = null;
  for (const candidate of known) {
    const meant = bareName(candidate);
    const allowed = Math.min(meant.length, typed.length) < 3 ? 0 : meant.length < 7 ? 1 : 2;
    if (Math.abs(meant.length - typed.length) > allowed) continue;
    const edits = editDistance(typed, meant);
    if (edits <= allowed && (!best || edits < best.edits)) best = { name: candidate, edits };
  }
  return best?.name ?? null;
}

/** Insertions, deletions, substitutions and swaps of neighbours each count one. */
function editDistance(a: string, b: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number): number => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 0; i <= a.length; i++) {
    const row: number[] = [];
    rows.push(row);
    for (let j = 0; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : Number.POSITIVE_INFINITY;
      const replaced = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row.push(i + j === 0 ? 0 : Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, replaced, swapped));
    }
  }
  return at(a.length, b.length);
}
