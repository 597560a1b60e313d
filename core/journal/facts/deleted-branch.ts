import type { IterationView, RunView } from '../view.ts';

/** How the notice of a deleted branch ends. Journals of 0.1.0 tell of it by these words alone. */
export const STARTED_AGAIN = 'was deleted, so it starts again from HEAD.';

/** The latest launch that found the run's branch deleted. Iterations up to `n` are not on the branch that it made. */
export function deletedBranch({ notices }: RunView): { n: number; restore: string | null } | null {
  return notices.findLast(({ kind, text }) => kind === 'repaired' && text.endsWith(STARTED_AGAIN)) ?? null;
}

/** The iterations since the run's branch was last made. */
export function onPresentBranch(view: RunView): IterationView[] {
  const after = deletedBranch(view)?.n ?? 0;
  return view.iterations.filter(({ n }) => n > after);
}

/** Held work that went with a deleted branch needs no review. */
export function heldOnPresentBranch(view: RunView): IterationView[] {
  return onPresentBranch(view).filter(({ outcome }) => outcome === 'held');
}
