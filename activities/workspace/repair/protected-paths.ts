import { isLitter, isSecret, listPaths, protectedIn } from '../git/paths.ts';
import { addedPaths, type Change, diffTrees, editTree, pathsOf, reversed, treeOf } from '../git/trees.ts';
import { saveChange } from '../transaction/saved-refs.ts';
import { addCommit, addNote, attributeCommits, type Transaction } from '../transaction/transaction.ts';
import { userOnlyPaths } from '../user-edits/user-only-paths.ts';
import type { CheckoutState } from './checkout-state.ts';

/** The actor's tree without the changes that it may not make, and its diff from the head if that is known already. */
export async function withoutRefusedChanges(
  tx: Transaction,
  start: string,
  left: string,
): Promise<{ tree: string; partial: Change[] | null }> {
  const { dir, ledger } = tx;
  const changes = await diffTrees(dir, start, left);
  const refused = changes.filter(refusedIn(tx));
  const tree = await editTree(dir, left, reversed(refused));
  const isProtected = protectedIn(tx.checkout);
  const edits = refused.filter(({ path }) => isProtected(path) && !isLitter(path));
  if (edits.length > 0) {
    const restore = await saveChange(tx, 'guarded', {
      without: tree,
      with: await editTree(dir, tree, edits),
    });
    const text = `The actor changed ${listPaths(pathsOf(edits))}, which no agent may. That was put back.`;
    addNote(tx, 'restored', text, restore);
  }
  const secrets = pathsOf(refused.filter(({ path }) => !isProtected(path)));
  if (secrets.length > 0) {
    const text = `The actor committed ${listPaths(secrets)}. It is untracked again but still in the branch's history, so look before you push.`;
    addNote(tx, 'left_out', text);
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
  if (!state.userTookOver) {
    const isRefused = refusedIn(tx);
    const restores = reversed((await diffTrees(dir, kept, ledger.tree)).filter(isRefused));
    const subject = `Put back ${listPaths(pathsOf(restores))}`;
    await addCommit(tx, await editTree(dir, ledger.tree, restores), { step: 'restore', subject });
  }
  attributeCommits(tx, from);
}

function refusedIn({ checkout }: Transaction): (change: Change) => boolean {
  const isProtected = protectedIn(checkout);
  return ({ path, before }) => isProtected(path) || (!before && isSecret(path));
}
