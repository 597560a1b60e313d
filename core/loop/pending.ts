import { heldIterations } from '../journal/select.ts';
import type { IterationView, RunView } from '../journal/view.ts';
import { found } from './finding.ts';

/** Held work that waits for a fix, or for a check that can tell. The checks run again after every turn. */
export interface Pending {
  /** The turns that are left for the fix that a `revise` asked for. `null`: none was asked for. */
  turnsLeft: number | null;
  /** The tree has changed since the fix was last asked for. */
  attempted: boolean;
}

/** It is read from the journal, so it lasts from one launch to the next. */
export function pendingOf(view: RunView): Pending | null {
  const held = heldIterations(view);
  const since = view.iterations.filter(({ n }) => n >= (held[0]?.n ?? Infinity));
  const latest = since.findLast(({ ruled }) => ruled && found(ruled.findings, 'revising', 'unfixed'));
  const request = latest?.ruled?.findings.find((finding) => finding.kind === 'revising');
  if (!latest || !request) return held.some(isInconclusive) ? { turnsLeft: null, attempted: false } : null;
  // A stand-in repeats the request, and has not judged the fix.
  const asked =
    since.findLast(({ ruled, critic }) => critic?.by !== 'stand_in' && ruled && found(ruled.findings, 'revising')) ??
    latest;
  const byUser = view.notices.some(({ kind, at }) => kind === 'person_edit' && at > asked.startedAt);
  return { turnsLeft: request.count, attempted: byUser || held.some(({ n }) => n > asked.n) };
}

/** A check failed both with this iteration's work and without it. */
export function isInconclusive({ ruled }: IterationView): boolean {
  return found(ruled?.findings ?? [], 'inconclusive');
}
