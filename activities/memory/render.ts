import { join } from 'node:path';
import { readText, writeWhole } from '../store/files.ts';
import { GRAPH } from './layout.ts';
import { openMemory } from './store.ts';
import { frontierSection, treeSection } from './view/claims.ts';
import { fitSections } from './view/fit.ts';
import { unfoldedSection } from './view/records.ts';

export const STATE_FILE = `${GRAPH}/STATE.md`;

/** The frontier, the unfolded records and the whole tree of claims. */
export function describeState(root: string): string {
  const memory = openMemory(root);
  return fitSections(
    '# State\n\nRendered from the claims and records by `ouroboros mem render`. Edits here are lost.',
    [
      frontierSection(memory, Number.POSITIVE_INFINITY, 400),
      unfoldedSection(memory, 0),
      { ...treeSection(memory), empty: 'None yet.' },
    ],
    Number.POSITIVE_INFINITY,
  );
}

export function renderState(root: string): void {
  const file = join(root, STATE_FILE);
  const text = describeState(root);
  if (readText(file) !== text) writeWhole(file, text);
}
