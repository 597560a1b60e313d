import { clipMiddle, oneLine } from '../../../core/text.ts';
import { type Claim, isFrontier } from '../format/claim.ts';
import { numberOf } from '../layout.ts';
import type { Memory } from '../store.ts';
import { claimTree } from './tree.ts';

/** Broken claims, then criteria, then the rest. Each group is newest first. */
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

/** The claims that are not superseded, each indented under its parent. The frontier's texts have a section of their own. */
export function treeItems(memory: Memory): string[] {
  return claimTree([...memory.claims.values()], ({ status }) => status !== 'superseded').map(
    ({ claim, depth }) => '  '.repeat(Math.min(depth, 8)) + describeClaim(claim, isFrontier(claim) ? 0 : 200),
  );
}
