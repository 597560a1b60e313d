import { UsageError } from '../../core/errors.ts';
import { GRAPH } from '../memory/layout.ts';
import type { Checkout, GitNote } from './checkout.ts';
import { tryGit } from './command.ts';
import { addCommit, type Draft, draftOn, leadBranch, publish, takeNotes, tell, tellAll } from './draft.ts';
import { gitDirOf } from './layout.ts';
import { forgetSpans, type Ledger, newLedger, readLedger } from './ledger.ts';
import { leftOutNotes, sift } from './left-out.ts';
import { transplant } from './merge.ts';
import { isOwn, naming, within } from './paths.ts';
import { saveStaged } from './person.ts';
import { finishPending } from './plan.ts';
import { branchRef, descends, resolveCommit, runRef } from './refs.ts';
import { markBranch } from './repository.ts';
import { saveChange, saveCommit, saveHistory } from './saved.ts';
import type { Start } from './start.ts';
import { readStatus, snapshot } from './status.ts';
import { type Change, diffTrees, editTree, pathsOf, treeOf } from './trees.ts';

export interface Opened {
  /** Where the run's branch left the user's. */
  base: string;
  continued: boolean;
  notes: GitNote[];
}

/** What a worktree gets from the user's checkout: the loop's own files to commit, and private ones never to. */
interface Brought {
  carried: Change[];
  copied: string[];
}

/** What is known from before: this launch's answer if it is a repeat, the last ledger, and the branch to use. */
export async function resumeLaunch(
  checkout: Checkout,
): Promise<{ opened?: Opened; earlier: Ledger | null; branch: string }> {
  const { dir, branch, launch } = checkout;
  gitDirOf(dir);
  const stored = readLedger(checkout);
  const earlier = stored && (await finishPending(checkout, stored));
  const opened = earlier?.launch === launch ? earlier.opened : undefined;
  const aside =
    earlier?.asked === branch && earlier.branch !== branch ? await resolveCommit(dir, branchRef(earlier.branch)) : null;
  const isAside = earlier && aside && !(await descends(dir, branchRef(branch), aside));
  return { opened, earlier, branch: isAside ? earlier.branch : branch };
}

/** Brings the checkout to the start, and commits what is uncommitted in it. */
export async function launchOn(
  checkout: Checkout,
  start: Start,
  earlier: Ledger | null,
  { carried, copied }: Brought = { carried: [], copied: [] },
): Promise<Opened> {
  const { dir, charterPath, run } = checkout;
  const fresh = { ...(await newLedger(checkout, start.commit)), branch: start.branch };
  const draft = draftOn(checkout, earlier ?? fresh, 0);
  const ledger = Object.assign(draft.ledger, fresh, { opened: undefined });
  await inherit(draft, start, earlier);

  const status = await readStatus(dir, charterPath);
  const sieve = { charterPath, earlier: earlier?.leftOut, wasIgnored: [...ledger.spared, ...copied] };
  const [headTree, { taken, leftOut }] = await Promise.all([treeOf(dir, 'HEAD'), sift(dir, status.entries, sieve)]);
  const onDisk = await snapshot(dir, status, headTree, taken);
  const changes = await diffTrees(dir, headTree, onDisk);
  const dirt = changes.filter(({ path }) => !isOwn(path, charterPath));
  await commitSetup(
    draft,
    headTree,
    changes.filter(({ path }) => isOwn(path, charterPath)),
    carried,
  );
  await commitDirt(draft, headTree, dirt);
  await saveStaged(draft, status, headTree);
  tellAll(draft, leftOutNotes({ ...leftOut, env: [] }, {}));
  Object.assign(ledger, { leftOut, ignored: status.ignored });

  if (!status.branch && status.head && !(await descends(dir, start.commit, status.head)))
    saveCommit(draft, 'commits', status.head);
  leadBranch(draft, start.tip);
  draft.plan.attach = status.branch === start.branch ? null : { from: status.branch };
  draft.plan.files = await diffTrees(dir, onDisk, ledger.tree);
  draft.plan.resetIndex = true;
  for (const name of ['head', 'base', 'reviewed'] as const) draft.plan.refs[runRef(run, name)] = ledger[name];
  const opened = { base: ledger.base, continued: start.continued, notes: takeNotes(draft) };
  draft.ledger.opened = opened;
  await markBranch(dir, start.branch, run);
  if (!start.tip) forgetSpans(checkout);
  await publish(draft);
  return opened;
}

/** Carries over what earlier launches knew, and saves what the branch is about to lose. */
async function inherit(draft: Draft, start: Start, earlier: Ledger | null): Promise<void> {
  const { dir, ledger, checkout } = draft;
  const [head, base, reviewed, unfinished] = await Promise.all(
    ['head', 'base', 'reviewed', 'snapshot'].map((name) => resolveCommit(dir, runRef(checkout.run, name))),
  );
  if (unfinished && earlier?.partial.length) {
    const restore = `git cherry-pick --no-commit ${saveCommit(draft, 'unfinished', unfinished)}`;
    tell(draft, 'repaired', 'The last launch ended with uncommitted work, of which a copy was saved.', restore);
  }
  if (!start.continued) {
    const old = start.tip ?? head;
    if (old && !(await descends(dir, start.commit, old))) {
      const text = `The branch ${start.branch} was ${start.tip ? 'merged' : 'deleted'}, so it starts again from HEAD.`;
      tell(draft, 'repaired', text, saveHistory(draft, old));
    }
    return;
  }
  const onBranch = async (commit?: string | null): Promise<string | null> =>
    commit && (await descends(dir, start.commit, commit)) ? commit : null;
  ledger.base = start.fork ?? (await onBranch(base)) ?? start.commit;
  ledger.reviewed = (await onBranch(reviewed)) ?? (head ? ledger.base : start.commit);
  ledger.person = earlier?.person ?? null;
  ledger.spared = earlier?.spared ?? [];
  if (head && head !== start.commit) {
    ledger.person = start.commit;
    const restore = (await onBranch(head)) ? null : saveHistory(draft, head);
    tell(
      draft,
      'person_edit',
      `A person ${restore ? 'rewrote' : 'committed on'} the run's branch since the last launch.`,
      restore,
    );
  }
}

/** The user's charter and config win over the branch's. A memory from elsewhere never overwrites the branch's own. */
async function commitSetup(draft: Draft, headTree: string, here: Change[], carried: Change[]): Promise<void> {
  const { dir, ledger } = draft;
  const hasMoved = (await diffTrees(dir, headTree, ledger.tree)).some(({ path }) => within(path, GRAPH));
  const hasMemory = carried.length > 0 && (await tryGit(dir, ['cat-file', '-e', `${ledger.tree}:${GRAPH}`])) !== null;
  const usable = (changes: Change[], keepsMemory: boolean): Change[] =>
    changes.filter(({ path, after }) => after && !(keepsMemory && within(path, GRAPH)));
  const tree = await editTree(dir, ledger.tree, [...usable(here, hasMoved), ...usable(carried, hasMemory)]);
  await addCommit(draft, tree, { step: 'launch', subject: `Set up the run ${draft.checkout.run}` });
  const passedOver = hasMoved ? here.filter(({ path, after }) => after && within(path, GRAPH)) : [];
  if (passedOver.length === 0) return;
  const restore = await saveChange(draft, 'memory', { without: tree, with: await editTree(dir, tree, passedOver) });
  tell(draft, 'restored', `Uncommitted files in ${GRAPH} were set aside for the memory on the run's branch.`, restore);
}

async function commitDirt(draft: Draft, headTree: string, dirt: Change[]): Promise<void> {
  if (dirt.length === 0) return;
  const { dir, ledger } = draft;
  const names = naming(pathsOf(dirt));
  const tree = await transplant(dir, ledger.tree, headTree, await editTree(dir, headTree, dirt));
  if (!tree)
    throw new UsageError(
      `Your uncommitted changes (${names}) conflict with the branch ${ledger.branch}. Commit or stash them first.`,
    );
  ledger.person =
    (await addCommit(draft, tree, { step: 'person', subject: `Keep a person's edits to ${names}` })) ?? ledger.person;
  tell(draft, 'person_edit', `Uncommitted changes to ${names} have a commit of their own on ${ledger.branch}.`);
}
