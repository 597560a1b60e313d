export const GRAPH = '.ouroboros/graph';

/** The default parent. */
export const ROOT = 'root';

/** The components that the loop keeps: failures that name no claim, and facts about the machine. */
export const DEAD_ENDS = 'dead-ends';
export const MACHINE = 'this-machine';

export const KINDS = {
  record: { folder: 'records', extension: '.md', id: /^r-\d{4,15}$/ },
  claim: { folder: 'claims', extension: '.md', id: /^(?!root$|r-\d{4,}$)[a-z0-9]+(?:-[a-z0-9]+)*$/ },
  fold: { folder: 'folds', extension: '.json', id: /^f-\d{4,15}$/ },
} as const;

export type Kind = keyof typeof KINDS;

export const KIND_NAMES = Object.keys(KINDS) as Kind[];

export function isId(kind: Kind, id: string): boolean {
  return KINDS[kind].id.test(id);
}

/** The path from the checkout, as messages name it. */
export function pathOf(kind: Kind, id: string): string {
  return `${GRAPH}/${KINDS[kind].folder}/${id}${KINDS[kind].extension}`;
}

export function numberOf(id: string | undefined): number {
  return id ? Number(id.slice(2)) : 0;
}

export function nextId(kind: 'record' | 'fold', ids: readonly string[]): string {
  return `${kind[0]}-${String(numberOf(ids.at(-1)) + 1).padStart(4, '0')}`;
}

/** The nearest valid claim name, or `null` if there is none. */
export function claimName(text: string): string | null {
  const words =
    text
      .slice(0, 200)
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const name = words.join('-').slice(0, 80).replace(/-$/, '');
  return isId('claim', name) ? name : null;
}
