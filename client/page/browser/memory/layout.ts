import type { Graph } from '../../../../activities/memory/graph.ts';
import type { TreeRow as TreeBranch } from '../../../../activities/memory/view/tree.ts';

export type Claim = Graph['claims'][number];
export type MemoryRecord = Graph['records'][number];

export type Branch = TreeBranch<Claim>;

/** Rows `first` to `last` of the records shown went into this fold. */
export interface Bracket {
  fold: Graph['folds'][number];
  first: number;
  last: number;
}

/** About `max` claims, with their ancestors: the selected one, broken and blocked ones, those citing these records. */
export function relevant(tree: Branch[], records: MemoryRecord[], chosen: string | null, max: number): Branch[] {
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
    if (kept.size >= max) break;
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
