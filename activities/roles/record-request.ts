// What is asked of whoever writes an iteration's record: the scribe, or the critic under `scribe: critic`.

import type { RunView } from '../../core/journal/view.ts';
import { recordsToFold } from '../memory/orient.ts';
import type { Launch } from '../store/launch.ts';
import { bullets, quoted, section } from './prompt.ts';
import foldKey from './prompts/fold.md';
import recordKeys from './prompts/record.md';

/** A fold is described only when one is due. */
export function recordInstructions(launch: Launch, foldDue: boolean): string {
  if (!foldDue) return recordKeys;
  const folded = recordsToFold(launch.dir);
  const cites = folded.slice(-1);
  const claims = [
    { slug: 'an-existing-claim', current: '...', cites },
    { new: 'a-new-claim', title: '...', status: 'open', current: '...', cites },
  ];
  return `${recordKeys}${foldKey.trimEnd()} This record is ${cites[0]}.\n  \`${JSON.stringify({ claims, folded })}\``;
}

export function lastSummary({ summary, figures }: RunView): string {
  return section(
    'The last summary',
    summary && quoted(summary),
    bullets(figures.map(({ path, caption }) => `Figure ${path}: ${caption}`)),
  );
}
