// The page's bundle has this file too, so it imports nothing of Node.
import { ROOT } from '../layout.ts';

/** A claim's place in the tree. */
export interface TreeRow<Claim> {
  claim: Claim;
  depth: number;
}

/**
 * Depth first. The children of a claim that is not shown move up to its place.
 * A claim whose parent is missing, or that is in a cycle, goes at the top level.
 */
export function claimTree<Claim extends { id: string; parents: string[] }>(
  claims: Claim[],
  isShown: (claim: Claim) => boolean = () => true,
): TreeRow<Claim>[] {
  const children = new Map<string, Claim[]>();
  for (const claim of claims) {
    const parent = claim.parents[0] ?? ROOT;
    children.set(parent, children.get(parent) ?? []);
    children.get(parent)?.push(claim);
  }
  const tree: TreeRow<Claim>[] = [];
  const seen = new Set<string>();
  const place = (claim: Claim, depth: number): void => {
    if (seen.has(claim.id)) return;
    seen.add(claim.id);
    const shown = isShown(claim);
    if (shown) tree.push({ claim, depth });
    for (const child of children.get(claim.id) ?? []) place(child, shown ? depth + 1 : depth);
  };
  for (const claim of [...(children.get(ROOT) ?? []), ...claims]) place(claim, 0);
  return tree;
}
