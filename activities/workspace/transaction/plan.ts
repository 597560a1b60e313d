import type { Checkout } from '../git/checkout.ts';
import { git } from '../git/command.ts';
import { changedAfter } from '../git/file-clock.ts';
import { statOf } from '../git/file-names.ts';
import { clearLocks, clearRefLocks, forgetOperation, operationChangedAfter } from '../git/git-folder.ts';
import { isWhole } from '../git/objects.ts';
import { branchRef, descends, readReflog, readRefs } from '../git/refs.ts';
import type { Change } from '../git/trees.ts';
import { writeChanges } from '../git/working-tree.ts';
import { writeLedger, writeSpans } from './ledger.ts';
import type { Ledger, Plan, StashEdits } from './ledger-schema.ts';

export async function applyPlan(checkout: Checkout, plan: Plan, next: Ledger): Promise<void> {
  const { dir } = next;
  const updates = Object.entries(plan.refs).map(([name, commit]) => `update ${name} ${commit}\n`);
  const locked = Object.keys(plan.refs);
  if (plan.branch && plan.branch.from !== plan.branch.to) {
    const { from, to } = plan.branch;
    updates.push(`update ${branchRef(next.branch)} ${to} ${from ?? '0'.repeat(to.length)}\n`);
    locked.push(branchRef(next.branch));
  }
  if (plan.resetIndex || plan.attach) await clearLocks(dir, locked);
  else await clearRefLocks(dir, locked);
  if (updates.length > 0) await git(dir, ['update-ref', '-m', 'ouroboros', '--stdin'], { input: updates.join('') });
  if (plan.attach) await git(dir, ['symbolic-ref', '-m', 'ouroboros', 'HEAD', branchRef(next.branch)]);
  if (plan.forgetOperation) await forgetOperation(dir);
  await writeChanges(dir, plan.files);
  if (plan.resetIndex) await git(dir, ['read-tree', '--reset', next.head]);
  if (plan.stashes) await applyStashEdits(dir, plan.stashes);
  if (plan.spans) writeSpans(checkout, plan.iteration, plan.spans);
  writeLedger(checkout, next);
}

/** Finishes a plan that a kill cut short. Hours may have passed, and what the user did meanwhile is kept. */
export async function finishPending(checkout: Checkout, ledger: Ledger): Promise<Ledger> {
  if (!ledger.pending) return ledger;
  const { plan, next } = ledger.pending;
  const { dir } = next;
  if (!statOf(dir, '.git')) return { ...ledger, pending: null };
  // Until the plan's refs are set nothing refers to its objects, so `git gc --prune=now` may have deleted them.
  const tips = [next.head, ...Object.values(plan.refs).filter((id) => !/^0+$/.test(id))];
  if (!(await isWhole(dir, tips, null))) return { ...ledger, pending: null };
  const { current, branches } = await readRefs(dir);
  const tip = branches[next.branch] ?? null;
  const wasMoved = plan.branch !== null && tip !== plan.branch.from && tip !== plan.branch.to;
  if (wasMoved && !(tip && (await descends(dir, tip, next.head)))) return { ...ledger, pending: null };

  const isInPlace = current === next.branch || current === plan.attach?.from;
  const isLate = changedAfter(dir, plan.decidedAt);
  // A kill can leave a file that git has created and not yet filled.
  const isUntouched = ({ path }: Change): boolean => !statOf(dir, path)?.size || !isLate(path);
  const branch = plan.branch && !wasMoved ? { from: tip, to: plan.branch.to } : null;
  const rest =
    isInPlace && !wasMoved && !operationChangedAfter(dir, plan.decidedAt)
      ? { files: plan.files.filter(isUntouched) }
      : { files: [], attach: null, forgetOperation: false, resetIndex: false };
  await applyPlan(checkout, { ...plan, branch, ...rest }, next);
  return next;
}

async function applyStashEdits(dir: string, { drop, store }: StashEdits): Promise<void> {
  const listed = (await readReflog(dir, 'refs/stash')).map(({ commit }) => commit);
  for (const [at, commit] of [...listed.entries()].reverse()) {
    if (drop.includes(commit)) await git(dir, ['stash', 'drop', '--quiet', `stash@{${at}}`]);
  }
  for (const { commit, message } of store.toReversed()) {
    if (!listed.includes(commit)) await git(dir, ['stash', 'store', '--quiet', `--message=${message}`, commit]);
  }
}
