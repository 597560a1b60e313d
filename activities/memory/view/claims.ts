import { clipMiddle, oneLine } from '../../../core/text.ts';
import { type Claim, isFrontier } from '../format/claim.ts';
import { numberOf, ROOT } from '../layout.ts';
import type { Memory } from '../store.ts';

/** What is broken, then the criteria, then the rest; in each group, what was last worked on comes first. */
export function frontierOf(memory: Memory): Claim[] {
  const rank = ({ id, status }: Claim): number => (status === 'broken' ? 0 : id.startsWith('gap-') ? 1 : 2);
  return [...memory.claims.values()].filter(isFrontier).sort((a, b) => rank(a) - rank(b) || byRecency(a, b));
}

export function byRecency(a: Claim, b: Claim): number {
  return numberOf(b.evidence.at(-1)?.record) - numberOf(a.evidence.at(-1)?.record);
}

/** A list item, with up to `maxText` characters of the claim's text. The latest updates are at its end. */
export function describeClaim({ id, title, status, current }: Claim, maxText: number): string {
  const head = `- ${status ? `[${status}] ` : ''}\`${id}\` ${oneLine(title, 200)}`;
  return maxText > 0 && current ? `${head} — ${oneLine(clipMiddle(current, maxText), maxText + 40)}` : head;
}

/** The claims that are not superseded, each indented under its parent. */
export function claimTree(memory: Memory, maxText: (claim: Claim) => number): string[] {
  const children = new Map<string, Claim[]>();
  for (const claim of memory.claims.values()) {
    const parent = claim.parents[0] ?? ROOT;
    children.set(parent, children.get(parent) ?? []);
    children.get(parent)?.push(claim);
  }
  const lines: string[] = [];
  const seen = new Set<Claim>();
  const visit = (claim: Claim, depth: number): void => {
    if (seen.has(claim)) return;
    seen.add(claim);
    const shown = claim.status !== 'superseded';
    if (shown) lines.push('  '.repeat(Math.min(depth, 8)) + describeClaim(claim, maxText(claim)));
    for (const child of children.get(claim.id) ?? []) visit(child, shown ? depth + 1 : depth);
  };
  // The second pass finds claims that damage has cut off from the root.
  for (const claim of [...(children.get(ROOT) ?? []), ...memory.claims.values()]) visit(claim, 0);
  return lines;
}
