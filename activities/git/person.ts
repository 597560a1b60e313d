import { CONFIG_FILE } from '../../core/config/schema.ts';
import { GRAPH } from '../memory/layout.ts';
import { textOfFile } from './bytes.ts';
import { git, gitBytes } from './command.ts';
import { addCommit, claimCommits, type Draft, expectedTree, leadBranch, type Message, tell, tellAll } from './draft.ts';
import { operationBranch, operationIn } from './layout.ts';
import { leftOutNotes } from './left-out.ts';
import { covering, isCharter, isEnvFile, naming, OWN_FOLDER, within } from './paths.ts';
import { descends, readRefs } from './refs.ts';
import { saveChange, saveHistory } from './saved.ts';
import { readStatus, type Status, snapshot } from './status.ts';
import { survey } from './survey.ts';
import { type Change, diffTrees, editTree, pathsOf, reversed, treeOf } from './trees.ts';

/** Whether the checkout is on the run's branch with nothing half done. */
export function isAtHome({ dir, ledger }: Draft, status: Status): boolean {
  return status.branch === ledger.branch && !status.hasConflicts && operationIn(dir) === null;
}

/** Takes in what a person did since the last turn, leaving alone the paths that the loop has just written. */
export async function settle(draft: Draft, status: Status, written: string[] = []): Promise<void> {
  const { dir, ledger, plan } = draft;
  const { leftOut } = ledger;
  const isWritten = covering(written);
  const { headTree, taken } = await survey(draft, status);
  const found = await snapshot(
    dir,
    status,
    headTree,
    taken.filter(({ path }) => !isWritten(path)),
  );
  tellAll(draft, leftOutNotes({ ...ledger.leftOut, env: [] }, leftOut));
  await saveStaged(draft, status, headTree);
  leadBranch(draft, status.head);
  plan.files = await takeIn(draft, status.head ?? ledger.head, found);
  plan.resetIndex ||= ledger.head !== status.head || plan.files.length > 0;
}

/**
 * Before the loop commits: takes in a person's commits on the run's branch, wherever the checkout is now. Returns
 * whether the checkout is still the run's to write to.
 */
export async function catchUp(draft: Draft, written: string[] = []): Promise<boolean> {
  const { dir, ledger, checkout } = draft;
  const { current, branches } = await readRefs(dir);
  const tip = branches[ledger.branch] ?? null;
  const isBusy = operationIn(dir) !== null;
  if (current === ledger.branch && !isBusy) {
    if (tip === ledger.head) leadBranch(draft, tip);
    else await settle(draft, await readStatus(dir, checkout.charterPath), written);
    return true;
  }
  if (tip && tip !== ledger.head) await takeIn(draft, tip, null);
  if (isBusy && [current, operationBranch(dir)].includes(ledger.branch)) stepAside(draft, branches);
  else leadBranch(draft, tip);
  return false;
}

/** Goes on with a new branch, because moving this one would wreck the merge or rebase that a person has open on it. */
export function stepAside(draft: Draft, branches: Record<string, string>): void {
  const { ledger } = draft;
  const held = ledger.branch;
  for (let count = 2; branches[ledger.branch]; count++) ledger.branch = `${ledger.asked}-${count}`;
  leadBranch(draft, null);
  tell(draft, 'repaired', `A person is at work on ${held}, so the run goes on in ${ledger.branch}.`);
}

/** Commits the actor's uncommitted work as the iteration's own. */
export async function commitPartial(draft: Draft, message: Message): Promise<void> {
  const { ledger } = draft;
  const from = ledger.head;
  await addCommit(draft, await expectedTree(draft), message);
  claimCommits(draft, from);
  ledger.partial = [];
}

/** Resetting the index would lose a version that is only there. */
export async function saveStaged(draft: Draft, status: Status, headTree: string): Promise<void> {
  const paths = pathsOf(status.entries.filter(({ isHalfStaged }) => isHalfStaged));
  if (paths.length === 0) return;
  const staged = await diffTrees(draft.dir, headTree, await git(draft.dir, ['write-tree']));
  const isHalfStaged = covering(paths);
  const tree = await editTree(
    draft.dir,
    headTree,
    staged.filter(({ path }) => isHalfStaged(path) && !isEnvFile(path)),
  );
  const restore = await saveChange(draft, 'staged', { without: headTree, with: tree });
  tell(
    draft,
    'person_edit',
    `The staged version of ${naming(paths)} differed from the one on disk, and was saved.`,
    restore,
  );
  draft.plan.resetIndex = true;
}

/** `onDisk` is the tree that the person left, or `null` if only their commits count. Returns the files to put back. */
async function takeIn(draft: Draft, tip: string, onDisk: string | null): Promise<Change[]> {
  const { dir, ledger } = draft;
  const expected = await expectedTree(draft);
  if (tip === ledger.head && onDisk === expected) return [];
  await acceptCommits(draft, tip);
  const found = onDisk ?? (await expectedTree(draft));
  const putBack = reversed(refusedEdits(draft, await diffTrees(dir, expected, found)));
  const kept = await editTree(dir, found, putBack);
  if (putBack.length > 0) {
    await tellOfRefusal(draft, putBack, await saveChange(draft, 'edit', { without: kept, with: found }));
    const isPutBack = covering(pathsOf(putBack));
    const committed = (await diffTrees(dir, ledger.tree, kept)).filter(({ path }) => isPutBack(path));
    const subject = `Put back ${naming(pathsOf(committed))}`;
    await addCommit(draft, await editTree(dir, ledger.tree, committed), { step: 'restore', subject });
  }
  const edited = pathsOf(await diffTrees(dir, await expectedTree(draft), kept));
  if (edited.length > 0) {
    await commitPartial(draft, {
      step: 'partial',
      subject: `Keep unfinished work on ${naming(pathsOf(ledger.partial))}`,
    });
    ledger.person = await addCommit(draft, kept, {
      step: 'person',
      subject: `Keep a person's edits to ${naming(edited)}`,
    });
    tell(
      draft,
      'person_edit',
      `A person changed ${naming(edited)} between turns. That has a commit of its own; keep it.`,
    );
  }
  return putBack;
}

async function acceptCommits(draft: Draft, tip: string): Promise<void> {
  const { dir, ledger } = draft;
  if (tip === ledger.head) return;
  const tree = await treeOf(dir, tip);
  const changed = pathsOf(await diffTrees(dir, ledger.tree, tree));
  const what = changed.length > 0 ? `, changing ${naming(changed)}` : '';
  if (await descends(dir, tip, ledger.head))
    tell(draft, 'person_edit', `A person committed on the run's branch${what}.`);
  else tell(draft, 'person_edit', `A person rewrote the run's branch${what}.`, saveHistory(draft, ledger.head));
  const isChanged = covering(changed);
  Object.assign(ledger, {
    head: tip,
    tree,
    person: tip,
    partial: ledger.partial.filter(({ path }) => !isChanged(path)),
  });
}

/** The charter changes only by command, and the memory is never lost. */
function refusedEdits({ checkout }: Draft, changes: Change[]): Change[] {
  const losesMemory = changes.some(({ path, after }) => !after && within(path, GRAPH));
  return changes.filter(
    ({ path, after }) =>
      (isCharter(path, checkout.charterPath) && path !== CONFIG_FILE) ||
      (losesMemory && within(path, OWN_FOLDER) && !(path === CONFIG_FILE && after)),
  );
}

async function tellOfRefusal(draft: Draft, putBack: Change[], restore: string): Promise<void> {
  const edit = putBack.find(({ path, before }) => before && isCharter(path, draft.checkout.charterPath));
  if (edit?.before) {
    const content = textOfFile((await gitBytes(draft.dir, ['cat-file', 'blob', edit.before.id])).stdout);
    const text = `An edit to ${edit.path} was set aside, and the charter in force is unchanged. \`ouroboros charter adopt\` applies it.`;
    tellAll(draft, [{ kind: 'charter_edit', text, restore, content }]);
  }
  const others = pathsOf(putBack.filter((change) => change !== edit));
  if (others.length > 0)
    tell(draft, 'restored', `Put back ${naming(others)}, which the run cannot do without.`, restore);
}
