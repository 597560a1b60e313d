import { posix } from 'node:path';
import { UsageError } from '../../../core/errors.ts';
import { STARTED_AGAIN } from '../../../core/journal/facts/deleted-branch.ts';
import { GRAPH } from '../../memory/layout.ts';
import { decodeText } from '../../store/user-text.ts';
import { applyChange } from '../git/apply-change.ts';
import type { Checkout, GitNote } from '../git/checkout.ts';
import { runGit, tryGit } from '../git/command.ts';
import { gitDirOf } from '../git/git-folder.ts';
import { isOwn, listPaths, within } from '../git/paths.ts';
import { branchRef, descends, resolveCommit, runRef } from '../git/refs.ts';
import { readStatus, snapshot } from '../git/status.ts';
import { type Change, diffTrees, editTree, pathsOf, treeOf } from '../git/trees.ts';
import { continueFromLanded } from '../land/landed-base.ts';
import { forgetSpans, newLedger, readCleanedHead, readLedger } from '../transaction/ledger.ts';
import type { Ledger } from '../transaction/ledger-schema.ts';
import { finishPending } from '../transaction/plan.ts';
import { recover } from '../transaction/recover.ts';
import { saveChange, saveCommit, saveHistory } from '../transaction/saved-refs.ts';
import {
  addCommit,
  addNote,
  addNotes,
  commitTransaction,
  planBranchUpdate,
  type Transaction,
  takeNotes,
  transactionOn,
} from '../transaction/transaction.ts';
import { filterCommittable, leftOutNotes } from '../user-edits/left-out.ts';
import { saveStaged } from '../user-edits/user-edits.ts';
import { checkBranch, markBranch } from './inspect-repository.ts';
import type { Start } from './start-point.ts';
import { findStartPoint } from './start-point.ts';

/** Puts the checkout on the run's branch, which it makes or continues, and commits what was uncommitted there. */
export async function openBranch(checkout: Checkout): Promise<Opened> {
  const { opened, earlier, branch } = await resumeLaunch(checkout);
  if (opened) return opened;
  await checkBranch(checkout.dir, branch);
  return launchOn(checkout, await findStartPoint(checkout.dir, branch), earlier);
}

/** A file's text on a branch that need not be checked out; `null` if either does not exist. */
export async function readOnBranch(root: string, branch: string, path: string): Promise<string | null> {
  const { ok, stdout } = await runGit(root, ['cat-file', 'blob', `${branchRef(branch)}:${posix.normalize(path)}`]);
  return ok ? decodeText(stdout, `${branch}:${path}`) : null;
}

export interface Opened {
  /** Where the run's branch left the user's. */
  base: string;
  continued: boolean;
  notes: GitNote[];
}

/** What a worktree gets from the user's checkout: the loop's own files to commit, and private ones never to. */
interface CopiedFiles {
  carried: Change[];
  copied: string[];
}

/** What is known from before: this launch's result if it is a repeat, the last ledger, and the branch to use. */
export async function resumeLaunch(
  checkout: Checkout,
): Promise<{ opened?: Opened; earlier: Ledger | null; branch: string }> {
  const { dir, branch, launch } = checkout;
  gitDirOf(dir);
  const stored = readLedger(checkout);
  const earlier = stored && (await finishPending(checkout, await recover(checkout, stored)));
  const opened = earlier?.launch === launch ? earlier.opened : undefined;
  const substitute =
    earlier?.asked === branch && earlier.branch !== branch ? await resolveCommit(dir, branchRef(earlier.branch)) : null;
  const usesSubstitute = earlier && substitute && !(await descends(dir, branchRef(branch), substitute));
  return { opened, earlier, branch: usesSubstitute ? earlier.branch : branch };
}

/** Moves the checkout to the start point, and commits what is uncommitted in it. */
export async function launchOn(
  checkout: Checkout,
  start: Start,
  earlier: Ledger | null,
  { carried, copied }: CopiedFiles = { carried: [], copied: [] },
): Promise<Opened> {
  const { dir, charterPath, run } = checkout;
  const fresh = { ...(await newLedger(checkout, start.commit)), branch: start.branch };
  const tx = transactionOn(checkout, earlier ?? fresh, 0);
  const ledger = Object.assign(tx.ledger, fresh, { opened: undefined });
  await inheritEarlierLaunch(tx, start, earlier);
  if (start.fork && start.usersTip) await continueFromLanded(tx, start.fork, start.usersTip);

  const status = await readStatus(dir, charterPath);
  const filter = { charterPath, earlier: earlier?.leftOut, wasIgnored: [...ledger.spared, ...copied] };
  const [headTree, { committable, leftOut }] = await Promise.all([
    treeOf(dir, 'HEAD'),
    filterCommittable(dir, status.entries, filter),
  ]);
  const onDisk = await snapshot(dir, status, headTree, committable);
  const changes = await diffTrees(dir, headTree, onDisk);
  const uncommitted = changes.filter(({ path }) => !isOwn(path, charterPath));
  await commitSetup(
    tx,
    headTree,
    changes.filter(({ path }) => isOwn(path, charterPath)),
    carried,
  );
  await commitUncommitted(tx, headTree, uncommitted);
  await saveStaged(tx, status, headTree);
  addNotes(tx, leftOutNotes({ ...leftOut, env: [] }, {}));
  Object.assign(ledger, { leftOut, ignored: status.ignored, scannedAt: tx.plan.decidedAt });

  if (!status.branch && status.head && !(await descends(dir, start.commit, status.head)))
    saveCommit(tx, 'commits', status.head);
  planBranchUpdate(tx, start.tip);
  tx.plan.attach = status.branch === start.branch ? null : { from: status.branch };
  tx.plan.files = await diffTrees(dir, onDisk, ledger.tree);
  tx.plan.resetIndex = true;
  for (const name of ['head', 'base', 'reviewed'] as const) tx.plan.refs[runRef(run, name)] = ledger[name];
  const opened = { base: ledger.base, continued: start.continued, notes: takeNotes(tx) };
  tx.ledger.opened = opened;
  await markBranch(dir, start.branch, run);
  if (!start.tip) forgetSpans(checkout);
  await commitTransaction(tx);
  return opened;
}

/** Carries over what earlier launches knew, and saves what the branch is about to lose. */
async function inheritEarlierLaunch(tx: Transaction, start: Start, earlier: Ledger | null): Promise<void> {
  const { dir, ledger, checkout } = tx;
  const [head, base, reviewed, unfinished] = await Promise.all(
    ['head', 'base', 'reviewed', 'snapshot'].map((name) => resolveCommit(dir, runRef(checkout.run, name))),
  );
  addNotes(tx, earlier?.untold ?? []);
  if (unfinished && earlier?.partial.length) {
    const restore = `git cherry-pick --no-commit ${saveCommit(tx, 'unfinished', unfinished)}`;
    addNote(tx, 'repaired', 'The last launch ended with uncommitted work, of which a copy was saved.', restore);
  }
  if (!start.continued) {
    const old = start.tip ?? head ?? readCleanedHead(checkout);
    if (old && !(await descends(dir, start.commit, old))) {
      const text = `The branch ${start.branch} ${start.tip ? 'was merged, so it starts again from HEAD.' : STARTED_AGAIN}`;
      addNote(tx, 'repaired', text, start.tip || head ? saveHistory(tx, old) : null);
    }
    return;
  }
  const onBranch = async (commit?: string | null): Promise<string | null> =>
    commit && (await descends(dir, start.commit, commit)) ? commit : null;
  ledger.base = start.fork ?? (await onBranch(base)) ?? start.commit;
  ledger.reviewed = (await onBranch(reviewed)) ?? (head ? ledger.base : start.commit);
  ledger.person = earlier?.person ?? null;
  ledger.spared = earlier?.spared ?? [];
  ledger.merge = earlier?.merge && (await onBranch(earlier.merge.commit)) ? earlier.merge : null;
  // A crash may have kept an undo out of the journal, and this launch then repeats it.
  ledger.answers = earlier?.answers.filter(([key]) => key.startsWith('undo ')) ?? [];
  if (head && head !== start.commit) {
    ledger.person = start.commit;
    const restore = (await onBranch(head)) ? null : saveHistory(tx, head);
    const text = `A person ${restore ? 'rewrote' : 'committed on'} the run's branch since the last launch.`;
    addNote(tx, 'person_edit', text, restore);
  }
}

/** The user's charter and config win over the branch's. A memory from elsewhere never overwrites the branch's own. */
async function commitSetup(tx: Transaction, headTree: string, here: Change[], carried: Change[]): Promise<void> {
  const { dir, ledger } = tx;
  const hasMoved = (await diffTrees(dir, headTree, ledger.tree)).some(({ path }) => within(path, GRAPH));
  const hasMemory = carried.length > 0 && (await tryGit(dir, ['cat-file', '-e', `${ledger.tree}:${GRAPH}`])) !== null;
  const usable = (changes: Change[], keepsMemory: boolean): Change[] =>
    changes.filter(({ path, after }) => after && !(keepsMemory && within(path, GRAPH)));
  const tree = await editTree(dir, ledger.tree, [...usable(here, hasMoved), ...usable(carried, hasMemory)]);
  await addCommit(tx, tree, { step: 'launch', subject: `Set up the run ${tx.checkout.run}` });
  const skipped = hasMoved ? here.filter(({ path, after }) => after && within(path, GRAPH)) : [];
  if (skipped.length === 0) return;
  const restore = await saveChange(tx, 'memory', { without: tree, with: await editTree(dir, tree, skipped) });
  addNote(tx, 'restored', `Uncommitted files in ${GRAPH} were set aside for the memory on the run's branch.`, restore);
}

async function commitUncommitted(tx: Transaction, headTree: string, uncommitted: Change[]): Promise<void> {
  if (uncommitted.length === 0) return;
  const { dir, ledger } = tx;
  const names = listPaths(pathsOf(uncommitted));
  const tree = await applyChange(dir, ledger.tree, headTree, await editTree(dir, headTree, uncommitted));
  if (!tree)
    throw new UsageError(
      `Your uncommitted changes (${names}) conflict with the branch ${ledger.branch}. Commit or stash them first.`,
    );
  ledger.person =
    (await addCommit(tx, tree, { step: 'person', subject: `Keep a person's edits to ${names}` })) ?? ledger.person;
  addNote(tx, 'person_edit', `Uncommitted changes to ${names} have a commit of their own on ${ledger.branch}.`);
}
