import type { Graph } from '../../../../activities/memory/graph.ts';

export type Claim = Graph['claims'][number];
export type MemoryRecord = Graph['records'][number];

/** A claim's place in the tree. */
export interface Branch {
  claim: Claim;
  depth: number;
}

/** Rows `first` to `last` of the records shown went into this fold. */
export interface Bracket {
  fold: Graph['folds'][number];
  first: number;
  last: number;
}

/** Depth first. A claim whose parent is missing, or that is in a cycle, goes at the top level. */
export function claimTree(claims: Claim[]): Branch[] {
  const children = new Map<string, Claim[]>();
  for (const claim of claims) {
    const parent = claim.parents[0] ?? 'root';
    children.set(parent, [...(children.get(parent) ?? []), claim]);
  }
  const placed = new Map<string, Branch>();
  const place = (claim: Claim, depth: number): void => {
    if (placed.has(claim.id)) return;
    placed.set(claim.id, { claim, depth });
    for (const child of children.get(claim.id) ?? []) place(child, depth + 1);
  };
  for (const claim of [...(children.get('root') ?? []), ...claims]) place(claim, 0);
  return [...placed.values()];
}

/** About `most` claims, with their ancestors: the chosen one, the frontier's worst, those that cite these records. */
export function relevant(tree: Branch[], records: MemoryRecord[], chosen: string | null, most: number): Branch[] {
  const shown = new Set(records.map(({ id }) => id));
  const rank = ({ id, status, cites }: Claim): number => {
    const tests = [
      id === chosen,
      status === 'broken' || status === 'blocked',
      cites.some((cite) => shown.has(cite)),
      status === 'open',
      true,
    ];
    return tests.indexOf(true);
  };
  const byId = new Map(tree.map(({ claim }) => [claim.id, claim]));
  const kept = new Set<string>();
  for (const claim of [...byId.values()].sort((a, b) => rank(a) - rank(b))) {
    if (kept.size >= most) break;
    for (let at: Claim | undefined = claim; at && !kept.has(at.id); at = byId.get(at.parents[0] ?? '')) kept.add(at.id);
  }
  return tree.filter(({ claim }) => kept.has(claim.id));
}

export function brackets(records: MemoryRecord[], folds: Graph['folds']): Bracket[] {
  const foldOf = new Map(folds.flatMap((fold) => fold.folded.map((id) => [id, fold] as const)));
  const found: Bracket[] = [];
  records.forEach(({ id }, index) => {
    const fold = foldOf.get(id);
    const open = found.at(-1);
    if (open && open.fold === fold && open.last === index - 1) open.last = index;
    else if (fold) found.push({ fold, first: index, last: index });
  });
  return found;
}
