import { messageOf } from '../../core/errors.ts';
import type { Ruled } from '../../core/journal/events.ts';
import { MERGE_TRIES, rejectedMerges } from '../../core/journal/facts/merges.ts';
import { heldIterations, iterationOf } from '../../core/journal/select.ts';
import type { MergeView } from '../../core/journal/view.ts';
import { oneLine, plural } from '../../core/text.ts';
import { note, notice, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { tipsToFollow } from '../workspace/base/distance.ts';
import {
  abandonResolution,
  beginResolution,
  keepResolution,
  type MergeResult,
  mergeBase,
} from '../workspace/base/merge.ts';
import { listPaths } from '../workspace/git/paths.ts';
import { descends } from '../workspace/git/refs.ts';
import { findBase } from '../workspace/land/base.ts';
import { loadLedger } from '../workspace/transaction/ledger.ts';
import { Workspace } from '../workspace/workspace.ts';
import { fetchBase } from './fetch-base.ts';

const FILES_KEPT = 50;

/** As iteration `n` begins: merges the base in if it has moved, or makes its conflicts the iteration's unit. */
export async function followBase(launch: Launch, n: number, signal?: AbortSignal): Promise<void> {
  if (!launch.config.git.follow_base) return noteBlocked(launch, null);
  if (iterationOf(viewOf(launch), n)?.merge) return;
  const known = await findBase(launch.dir, viewOf(launch));
  if (!known) {
    const text = 'The branch that the run began from is gone or unknown, so the run has no base to follow.';
    return note(launch, { type: 'notice', kind: 'fetch_failed', n, text, restore: null }, 'no-base');
  }
  await fetchBase(launch, n, known, signal);
  const base = (await findBase(launch.dir, viewOf(launch))) ?? known;
  const { name } = base;

  for (const tip of await tipsToFollow(launch.dir, base, launch.config.git.pull_request)) {
    const ref = tip === base.commit ? base.ref.replace(/^refs\/(heads|remotes)\//, '') : `${name}@{upstream}`;
    // The night's work must go on even if git cannot make this merge.
    const result = await mergeBase(new Workspace(launch).checkout, { iteration: n, name, tip }).catch(
      (error): MergeResult => ({ kind: 'blocked', reason: oneLine(messageOf(error), 300) }),
    );
    if (result.kind === 'later') return;
    if (result.kind === 'blocked') return noteBlocked(launch, { name: ref, reason: result.reason });
    if (result.kind === 'conflict')
      return takeUpConflict(launch, n, ref, { name, commit: tip, commits: result.commits, files: result.files });
    if (result.kind !== 'merged') continue;
    const changes = result.files.length > 0 ? `That changed ${listPaths(result.files)}.` : 'That changed no file.';
    notice(launch, n, { kind: 'merged', text: `Merged ${plural(result.commits, 'commit')} of ${name}. ${changes}` });
    note(launch, { type: 'base_merged', commit: tip }, `${n}/merged/${tip}`);
  }
  // The user has made the merge that the run could not.
  const view = viewOf(launch);
  if (view.baseBlocked || rejectedMerges(view).length > 0) note(launch, { type: 'base_merged', commit: base.commit });
}

/** Before the actor's turn. The baseline of the checks has been taken by now, without the conflicts. */
export async function presentConflicts(launch: Launch, n: number): Promise<void> {
  const merge = iterationOf(viewOf(launch), n)?.merge;
  const workspace = new Workspace(launch);
  if (!merge || (await loadLedger(workspace.checkout)).merge) return;
  await workspace.commitUserEdits(n);
  await beginResolution(workspace.checkout, { iteration: n, name: merge.name, tip: merge.commit });
}

/** A resolution is never held: it is kept, or the branch goes back to before the merge. */
export async function settleMerge(
  launch: Launch,
  n: number,
  { commit }: MergeView,
  passed: boolean,
): Promise<Pick<Ruled, 'outcome' | 'alongWith' | 'restore'>> {
  const { checkout } = new Workspace(launch);
  if (passed) await keepResolution(checkout);
  const restore = await abandonResolution(checkout, n);
  // The branch has the last word, since a crash or a stop can come between the decision and the journal.
  if (!(await descends(launch.dir, (await loadLedger(checkout)).head, commit)))
    return { outcome: 'reverted', alongWith: [], restore };
  note(launch, { type: 'base_merged', commit }, `${n}/merged/${commit}`);
  return { outcome: 'kept', alongWith: [], restore: null };
}

/** A launch that was lost may have left a merge unresolved. */
export async function dropUnfinishedMerge(launch: Launch, n: number): Promise<void> {
  const { checkout } = new Workspace(launch);
  if (!(await loadLedger(checkout)).merge) return;
  const restore = await abandonResolution(checkout, n);
  notice(launch, n, {
    kind: 'repaired',
    text: 'A merge of the base was left unresolved, and was taken back.',
    restore,
  });
}

function takeUpConflict(launch: Launch, n: number, ref: string, merge: MergeView): void {
  const view = viewOf(launch);
  if (launch.backlog) {
    noteBlocked(launch, {
      name: ref,
      reason: `It conflicts in ${listPaths(merge.files)}, and a backlog has no actor of its own to resolve that.`,
    });
  } else if (rejectedMerges(view).length >= MERGE_TRIES) {
    const reason = `It conflicts in ${listPaths(merge.files)}, and ${MERGE_TRIES} resolutions were rejected.`;
    noteBlocked(launch, { name: ref, reason });
  } else if (heldIterations(view).length === 0) {
    // Held work is judged first, or the critic would pass or reject it along with the resolution.
    noteBlocked(launch, null);
    note(launch, { type: 'merging', n, merge: { ...merge, files: merge.files.slice(0, FILES_KEPT) } }, `${n}/merging`);
  }
}

function noteBlocked(launch: Launch, blocked: { name: string; reason: string } | null): void {
  if (viewOf(launch).baseBlocked?.reason !== blocked?.reason) note(launch, { type: 'base_blocked', blocked });
}
