// A workflow's memo has a `snapshot` of its run, and what has changed since in `delta1`, `delta2` and so on. Each write to
// a memo stays in the history, so a snapshot is not written again when a little of it changes.

import { type Delta, withDelta } from '../delta.ts';
import { type RunStatus, statusOf } from '../journal/select.ts';
import type { RunView } from '../journal/view.ts';

type Memo = Record<string, unknown>;

/** How long after a change it is published, so that a burst of changes is published once. */
export const GATHER_MS = 2000;

/** What Temporal's UI says of a run. */
export interface Headline {
  status: RunStatus;
  verdict: string | null;
  met: number;
  criteria: number;
  host: string;
}

/**
 * What a host tells the workflow of its run. `digest` names the snapshot that results. No other machine reads the embedded
 * server, so there it is only the headline. A host of 0.1.0 gave the bare snapshot.
 */
export type Publication =
  { digest: string; snapshot: RunView } | { digest: string; delta: Delta } | { headline: Headline } | RunView;

export function headlineOf(view: RunView): Headline {
  return {
    status: statusOf(view, true),
    verdict: view.iterations.findLast(({ ruled }) => ruled?.verdict)?.ruled?.verdict ?? null,
    met: view.criteria.filter(({ met }) => met).length,
    criteria: view.criteria.length,
    host: view.host,
  };
}

/** Oldest first. */
export function deltaKeysOf(memo: Memo): string[] {
  const keys: string[] = [];
  while (memo[deltaKey(keys.length + 1)]) keys.push(deltaKey(keys.length + 1));
  return keys;
}

export function deltaKey(n: number): string {
  return `delta${n}`;
}

/** The same memo, with every delta applied to its snapshot. */
export function compacted(memo: Memo): Memo {
  const keys = deltaKeysOf(memo);
  if (keys.length === 0) return memo;
  const snapshot = keys.reduce((before, key) => withDelta(before, memo[key]), memo.snapshot);
  return { ...Object.fromEntries(Object.entries(memo).filter(([key]) => !keys.includes(key))), snapshot };
}
