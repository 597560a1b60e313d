import { isThreeRoles } from '../../core/journal/facts/progress.ts';
import type { IterationView, RunView } from '../../core/journal/view.ts';
import type { RunNow } from '../runs/find.ts';
import type { BranchFacts } from './branch.ts';
import { text } from './markdown.ts';

/** All that a report is written from. */
export interface Sources extends RunNow {
  now: number;
  /** The checkout that the run was launched from; `null` on another machine. */
  root: string | null;
  git: BranchFacts | null;
  /** The most items that a list shows. */
  max: number;
}

/** `Iteration 12`. In a pull request "#12" would become a link to an issue. */
export function numbered(view: RunView, n: number): string {
  return `${isThreeRoles(view) ? 'Iteration' : 'Round'} ${n}`;
}

/** `Iteration 12: what it did`. */
export function titled(view: RunView, { n, did }: IterationView): string {
  return `${numbered(view, n)}${did && `: ${text(did, 200)}`}`;
}

export function lineCounts({ insertions, deletions }: { insertions: number; deletions: number }): string {
  return `+${insertions} -${deletions}`;
}

export function shortHash(commit: string): string {
  return commit.slice(0, 10);
}
