import { bestKept } from '../../core/journal/facts/metric.ts';
import { heldIterations, iterationOf } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { lastUserCommit } from '../workspace/commit.ts';
import type { Checkout } from '../workspace/git/checkout.ts';
import { tryGit } from '../workspace/git/command.ts';
import { treeWithout } from '../workspace/revert.ts';
import { loadLedger } from '../workspace/transaction/ledger.ts';
import { transactionOn } from '../workspace/transaction/transaction.ts';

/** A tree to compare the checkout with. */
export interface Control {
  tree: string;
  /** It also lacks the work that was held before this iteration. */
  withoutHeld: boolean;
}

/** The tree without iteration `n`'s change, and then the tree without the held work either, where each exists. */
export async function controlsFor(checkout: Checkout, view: RunView, n: number): Promise<Control[]> {
  const iteration = iterationOf(view, n);
  // The checks that get a control have passed before the merge. One that passes on the base too must pass after it.
  if (iteration?.merge) return [{ tree: iteration.merge.commit, withoutHeld: false }];
  const own = iteration?.work && iteration.endedAt === null ? [iteration] : [];
  const held = heldIterations(view);
  // It only reads: a step that is repeated may find its control still running.
  const ledger = await loadLedger(checkout);
  const tx = transactionOn(checkout, ledger, ledger.iteration);
  const controls: Control[] = [];
  for (const iterations of [own, held.length > 0 ? [...held, ...own] : []]) {
    const [first] = iterations;
    if (!first?.work) continue;
    // If the user's edits overlap the work, the commit from before it is the nearest tree without it.
    const tree = await treeWithout(
      tx,
      iterations.map((each) => each.n),
    );
    controls.push({ tree: tree ?? first.work.from, withoutHeld: iterations !== own });
  }
  return controls;
}

/** The kept tree with the best metric, unless it lacks an edit that the user has made since, or git has pruned it. */
export async function bestTree(checkout: Checkout, view: RunView, metricId: string): Promise<string | null> {
  const best = bestKept(view, metricId);
  if (!best || best.userCommit !== (await lastUserCommit(checkout))) return null;
  return tryGit(checkout.dir, ['rev-parse', '--quiet', '--verify', `${best.tree}^{tree}`]);
}
