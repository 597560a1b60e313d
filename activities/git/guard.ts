import { addCommit, claimCommits, type Draft, tell } from './draft.ts';
import { guardedIn, isSecret, naming } from './paths.ts';
import { saveChange } from './saved.ts';
import type { Scene } from './scene.ts';
import { sparing } from './spared.ts';
import { addedPaths, type Change, diffTrees, editTree, pathsOf, reversed, treeOf } from './trees.ts';

/** The actor's tree less what it may not change, and where it is known already, how that differs from the head. */
export async function keepWork(
  draft: Draft,
  start: string,
  left: string,
): Promise<{ tree: string; partial: Change[] | null }> {
  const { dir, ledger } = draft;
  const changes = await diffTrees(dir, start, left);
  const refused = changes.filter(refusing(draft));
  const tree = await editTree(dir, left, reversed(refused));
  const isGuarded = guardedIn(draft.checkout);
  const guarded = refused.filter(({ path }) => isGuarded(path));
  if (guarded.length > 0) {
    const restore = await saveChange(draft, 'guarded', { without: tree, with: await editTree(dir, tree, guarded) });
    tell(
      draft,
      'restored',
      `The actor changed ${naming(pathsOf(guarded))}, which no agent may. That was put back.`,
      restore,
    );
  }
  const secrets = pathsOf(refused.filter(({ path }) => !isGuarded(path)));
  if (secrets.length > 0) {
    const text = `The actor committed ${naming(secrets)}. It is untracked again but still in the branch's history, so look before you push.`;
    tell(draft, 'left_out', text);
  }
  ledger.spared = [...new Set([...ledger.spared, ...addedPaths(changes).filter(sparing(draft))])];
  return { tree, partial: refused.length === 0 && start === ledger.tree ? changes : null };
}

/** Takes the agent's commits as the iteration's own, with one more if they changed what they may not. */
export async function adoptCommits(draft: Draft, scene: Scene, commit: string, kept: string): Promise<void> {
  const { dir, ledger } = draft;
  const from = ledger.head;
  if (commit === from) return;
  ledger.head = commit;
  ledger.tree = await treeOf(dir, commit);
  if (!scene.isTaken) {
    const isRefused = refusing(draft);
    const mends = reversed((await diffTrees(dir, kept, ledger.tree)).filter(isRefused));
    const subject = `Put back ${naming(pathsOf(mends))}`;
    await addCommit(draft, await editTree(dir, ledger.tree, mends), { step: 'restore', subject });
  }
  claimCommits(draft, from);
}

function refusing({ checkout }: Draft): (change: Change) => boolean {
  const isGuarded = guardedIn(checkout);
  return ({ path, before }) => isGuarded(path) || (!before && isSecret(path));
}
