import { isThreeRoles } from '../journal/facts/progress.ts';
import type { RunStatus } from '../journal/select.ts';
import type { IterationView, RunView } from '../journal/view.ts';
import { text } from './markdown.ts';

/** What git says of the run's branch. */
export interface BranchFacts {
  commits: number;
  /** What differs from the base, outside `.ouroboros/`. The most changed comes first. */
  files: { path: string; insertions: number; deletions: number }[];
  /** The user's branch that the run began from, if known. */
  target: string | null;
  merged: boolean;
}

/** All that a report is written from. */
export interface Sources {
  view: RunView;
  status: RunStatus;
  now: number;
  /** The checkout that the run was launched from; `null` on another machine. */
  root: string | null;
  git: BranchFacts | null;
  /** The most items that a list shows. */
  max: number;
}

/** `Iteration 12`. In a pull request "#12" would become a link to an issue. */
export function numbered(view: RunView, n: number): string {
  return `${isThreeRoles(view) || view.backlog ? 'Iteration' : 'Round'} ${n}`;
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
