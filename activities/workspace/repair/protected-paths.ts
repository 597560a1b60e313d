import { guardedIn, isSecret, naming } from '../git/paths.ts';
import { addedPaths, type Change, diffTrees, editTree, pathsOf, reversed, treeOf } from '../git/trees.ts';
import { saveChange } from '../transaction/saved-refs.ts';
import { addCommit, attributeCommits, type Transaction, tell } from '../transaction/transaction.ts';
import { userOnlyPaths } from '../user-edits/user-only-paths.ts';
import type { CheckoutState } from './checkout-state.ts';

/** The actor's tree less what it may not change, and where it is known already, how that differs from the head. */
export async function keepWork(
  tx: Transaction,
  start: string,
  left: string,
): Promise<{ tree: string; partial: Change[] | null }> {
  const { dir, ledger } = tx;
  const changes = await diffTrees(dir, start, left);
  const refused = changes.filter(refusing(tx));
  const tree = await editTree(dir, left, reversed(refused));
  const isGuarded = guardedIn(tx.checkout);
  const guarded = refused.filter(({ path }) => isGuarded(path));
  if (guarded.length > 0) {
    const restore = await saveChange(tx, 'guarded', { without: tree, with: await editTree(dir, tree, guarded) });
    tell(
      tx,
      'restored',
      `The actor changed ${naming(pathsOf(guarded))}, which no agent may. That was put back.`,
      restore,
    );
  }
  const secrets = pathsOf(refused.filter(({ path }) => !isGuarded(path)));
  if (secrets.length > 0) {
    const text = `The actor committed ${naming(secrets)}. It is untracked again but still in the branch's history, so look before you push.`;
    tell(tx, 'left_out', text);
  }
  ledger.spared = [...new Set([...ledger.spared, ...addedPaths(changes).filter(userOnlyPaths(tx))])];
  return { tree, partial: refused.length === 0 && start === ledger.tree ? changes : null };
}

/** Takes the agent's commits as the iteration's own, with one more if they changed what they may not. */
export async function adoptCommits(tx: Transaction, state: CheckoutState, commit: string, kept: string): Promise<void> {
  const { dir, ledger } = tx;
  const from = ledger.head;
  if (commit === from) return;
  ledger.head = commit;
  ledger.tree = await treeOf(dir, commit);
  if (!state.isTaken) {
    const isRefused = refusing(tx);
    const mends = reversed((await diffTrees(dir, kept, ledger.tree)).filter(isRefused));
    const subject = `Put back ${naming(pathsOf(mends))}`;
    await addCommit(tx, await editTree(dir, ledger.tree, mends), { step: 'restore', subject });
  }
  attributeCommits(tx, from);
}

function refusing({ checkout }: Transaction): (change: Change) => boolean {
  const isGuarded = guardedIn(checkout);
  return ({ path, before }) => isGuarded(path) || (!before && isSecret(path));
}
