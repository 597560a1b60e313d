import { heldIterations } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { type CheckState, EMPTY_CHECK_STATE, withBaseline, withEvidence } from '../../core/loop/check-state.ts';
import type { HeldWork } from '../../core/steps.ts';
import { note, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { applyChange } from '../workspace/git/apply-change.ts';
import { descends, resolveCommit } from '../workspace/git/refs.ts';
import { loadLedger } from '../workspace/transaction/ledger.ts';
import { Workspace } from '../workspace/workspace.ts';
import { readIterationStart } from './orient.ts';
import { applyUndos } from './undo.ts';

export async function findHeldWork(launch: Launch): Promise<HeldWork | null> {
  await releaseIfRestarted(launch);
  await applyUndos(launch);
  const latest = heldIterations(viewOf(launch)).at(-1);
  if (!latest) return null;
  const start = await readIterationStart(launch, latest.n);
  // The user may have reverted it. And work that a critic sent back is for the next actor, unless a fix has come since.
  const view = viewOf(launch);
  const last = heldIterations(view).at(-1);
  if (!last?.work || (start.pending?.turnsLeft && !start.pending.attempted)) return null;
  const { product, productTree, patchId } = last.work;
  return {
    ...start,
    iteration: last.n,
    change: { changed: true, product, productTree, patchId },
    proof: earlierCheckState(view),
  };
}

/** Held work on a merged or deleted branch is the user's decision; no critic may revert it. */
async function releaseIfRestarted(launch: Launch): Promise<void> {
  const held = heldIterations(viewOf(launch));
  if (held.length === 0) return;
  const { opened, head, tree } = await loadLedger(new Workspace(launch).checkout);
  if (opened?.continued !== false) return;
  for (const { n, work } of held) {
    const merged =
      work &&
      (await resolveCommit(launch.dir, work.commit)) &&
      ((await descends(launch.dir, head, work.commit)) ||
        (await applyChange(launch.dir, tree, work.from, work.commit)) === tree);
    note(launch, { type: 'iteration_ended', n, outcome: merged ? 'kept' : 'reverted' });
  }
}

/** A new baseline would include the held work, and so excuse whatever it broke. */
function earlierCheckState({ baseline, iterations }: RunView): CheckState {
  return iterations
    .filter(({ n, outcome, checks }) => n >= baseline.latest.n && outcome === 'kept' && checks.length > 0)
    .reduce(
      (proof, { checks }) => withEvidence(proof, { results: checks, metric: null }),
      withBaseline(EMPTY_CHECK_STATE, { results: baseline.checks, metric: null }),
    );
}
