import { join } from 'node:path';
import type { Checkout, GitNote } from '../git/checkout.ts';
import { failuresIn } from '../git/command.ts';
import { changedAfter, gitFolderTime } from '../git/file-clock.ts';
import { statOf } from '../git/file-names.ts';
import { commonDirOf } from '../git/git-folder.ts';
import { isWhole, missingObjects } from '../git/objects.ts';
import { listPaths } from '../git/paths.ts';
import { branchRef, resolveCommit, runRef } from '../git/refs.ts';
import { repairGitFolder } from '../git/repair-git-folder.ts';
import { readStatus, snapshot } from '../git/status.ts';
import { diffTrees, treeOf } from '../git/trees.ts';
import { filterCommittable } from '../user-edits/left-out.ts';
import { readSpans, writeLedger, writeSpans } from './ledger.ts';
import type { Ledger, TurnWindow } from './ledger-schema.ts';

/** Systems write a file to disk within about 30 seconds. */
const WRITE_BACK_MS = 120_000;

/** For each checkout that this process has examined, how many git commands had failed there by then. */
const examined = new Map<string, number>();

/**
 * Repairs the repository, and the ledger where it names objects that are gone. It looks only when there may be
 * damage: on a process's first step, as after a power cut, and after a git command has failed.
 */
export async function recover(checkout: Checkout, stored: Ledger): Promise<Ledger> {
  const { dir, branch, base, head, turn } = stored;
  const failures = failuresIn(dir);
  if (examined.get(dir) === failures || !statOf(dir, '.git')) return stored;

  const folder = commonDirOf(dir);
  const keepIn = join(folder, 'ouroboros', 'damaged', String(Date.now()));
  const since = failures > 0 ? 0 : gitFolderTime(folder, stored.scannedAt || Date.now()) - WRITE_BACK_MS;
  const refs = Object.fromEntries([
    ...Object.entries(turn?.refs.branches ?? {}).map(([name, commit]) => [branchRef(name), commit]),
    ...(['head', 'base', 'reviewed'] as const).map((name) => [runRef(checkout.run, name), stored[name]]),
  ]);
  const damaged = await repairGitFolder(dir, { branch, base, head, refs, since }, keepIn);
  const ledger = { ...(await withoutLostWork(checkout, stored)), turn: turn && (await withoutLostRefs(dir, turn)) };
  if (damaged.length > 0) {
    const text = `Git's files were damaged, as by a power cut, and have been repaired: ${listPaths(damaged)}. The last commit may be undone, and files written just before may be empty. The damaged files are in ${keepIn}.`;
    const note: GitNote = { kind: 'repaired', text, restore: null };
    ledger.untold = [...ledger.untold, note];
    if (ledger.pending) ledger.pending.next.untold.push(note);
  }
  if (JSON.stringify(ledger) !== JSON.stringify(stored)) writeLedger(checkout, ledger);
  examined.set(dir, failuresIn(dir));
  return ledger;
}

/** Goes back to where the branch stands. What the lost objects held is still on disk, and is uncommitted work again. */
async function withoutLostWork(checkout: Checkout, ledger: Ledger): Promise<Ledger> {
  const { dir, withPartial, iteration } = ledger;
  const base = await resolveCommit(dir, ledger.base);
  const partialTree = ledger.partial.length > 0 && withPartial?.on === ledger.tree ? [withPartial.tree] : [];
  if (await isWhole(dir, [ledger.head, ...partialTree], base)) return ledger;

  const tip = await resolveCommit(dir, branchRef(ledger.branch));
  const head = (await isWhole(dir, [ledger.head], base)) ? ledger.head : tip;
  if (!head) return ledger;
  const spans = readSpans(checkout, iteration) ?? [];
  const missing = await missingObjects(dir, [ledger.reviewed, ...spans.map(({ to }) => to)]);
  const kept = spans.filter(({ to }) => !missing.has(to) && (to !== ledger.head || to === head));
  writeSpans(checkout, iteration, kept);

  const tree = await treeOf(dir, head);
  const { charterPath } = checkout;
  const status = await readStatus(dir, charterPath);
  const isLate = changedAfter(dir, ledger.scannedAt);
  const entries = status.head === head ? status.entries.filter(({ path }) => !isLate(path)) : [];
  const wasIgnored = Object.values(ledger.leftOut).flat();
  const { committable } = await filterCommittable(dir, entries, { charterPath, wasIgnored });
  const partial = await diffTrees(dir, tree, await snapshot(dir, status, tree, committable));
  const reviewed = missing.has(ledger.reviewed) ? head : ledger.reviewed;
  return { ...ledger, head, tree, reviewed, partial, withPartial: undefined, pending: null };
}

/** A branch or stash that was deleted and then pruned can no longer be saved. */
async function withoutLostRefs(dir: string, turn: TurnWindow): Promise<TurnWindow> {
  const { branches, stashes } = turn.refs;
  const missing = await missingObjects(dir, [...Object.values(branches), ...stashes.map(({ commit }) => commit)]);
  const refs = {
    ...turn.refs,
    branches: Object.fromEntries(Object.entries(branches).filter(([, commit]) => !missing.has(commit))),
    stashes: stashes.filter(({ commit }) => !missing.has(commit)),
  };
  return { ...turn, refs };
}
