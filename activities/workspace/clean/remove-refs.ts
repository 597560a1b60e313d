// Decides which tags and refs of a finished run can go, and removes them. The caller holds the run's lock.

import { hasArrived } from '../../../core/backlog/state.ts';
import { note, readView, viewOf } from '../../store/journal.ts';
import type { Launch } from '../../store/launch.ts';
import { isSquashedInto } from '../branch/squashed.ts';
import { fields, git } from '../git/command.ts';
import { branchRef, resolveCommit, runRef } from '../git/refs.ts';
import { findBase } from '../land/base.ts';
import { forgetLedger, readLedger } from '../transaction/ledger.ts';
import type { Ledger } from '../transaction/ledger-schema.ts';
import { Workspace } from '../workspace.ts';
import { type Ref, readRunRefs } from './own-refs.ts';

export interface RefRemoval {
  /** Their work is on a branch, or was merged. */
  redundant: Ref[];
  /** They hold work that was set aside or is not merged, and go only by force. */
  onlyCopies: Ref[];
  /** The next launch or landing of the run's branch needs them. */
  inUse: Ref[];
  foreign: Ref[];
  branch: string | null;
}

/** It only reads. */
export async function planRefRemoval(launch: Launch): Promise<RefRemoval> {
  const { origin } = launch;
  const ledger = readLedger(new Workspace(launch).checkout);
  const { tags, saved, state, foreign } = await readRunRefs(launch, ledger);
  const head = ledger && state.length > 0 ? [ledger.head] : [];
  // What `head` has is safe, since `head` stays until it is merged.
  const stranded = await onNoBranch(
    origin,
    tags.map(({ commit }) => commit),
    head,
  );
  const removal: RefRemoval = {
    redundant: tags.filter(({ commit }) => !stranded.has(commit)),
    onlyCopies: [...tags.filter(({ commit }) => stranded.has(commit)), ...saved],
    inUse: [],
    foreign,
    branch: ledger?.branch ?? launch.branch,
  };
  if (!ledger || state.length === 0) return removal;
  if (await resolveCommit(origin, branchRef(ledger.branch))) removal.inUse.push(...state);
  else ((await isMerged(launch, ledger)) ? removal.redundant : removal.onlyCopies).push(...state);
  return removal;
}

/** Removes all of them or, if one has moved since the plan, none. */
export async function removeRefs(launch: Launch, refs: Ref[]): Promise<void> {
  if (refs.length === 0) return;
  const { origin, run } = launch;
  const input = refs.map(({ name, commit }) => `delete ${name} ${commit}\n`).join('');
  await git(origin, ['update-ref', '--no-deref', '--stdin'], { input });
  const names = refs.map(({ name }) => name);
  const saved = names.filter((name) => name.startsWith(runRef(run, 'saved/')));
  if (saved.length > 0) note(launch, { type: 'saved_work_removed', refs: saved });
  // Git may now prune the commits that the ledger names, and a later launch would take that for damage.
  if (names.includes(runRef(run, 'head'))) forgetLedger(new Workspace(launch).checkout);
}

async function isMerged(launch: Launch, { head, partial, pending }: Ledger): Promise<boolean> {
  const { origin, run, runId, task } = launch;
  if (partial.length > 0 || pending) return false;
  if (!(await onNoBranch(origin, [head])).has(head)) return true;
  if (task && readView(task.runId)?.tasks.some((each) => each.runId === runId && hasArrived(each))) return true;
  const base = await findBase(origin, viewOf(launch));
  return base !== null && isSquashedInto(origin, run, base.commit, head);
}

/** The commits that lead up to these, and that no branch, no remote's branch and none of `others` has. */
async function onNoBranch(dir: string, commits: string[], others: string[] = []): Promise<Set<string>> {
  if (commits.length === 0) return new Set();
  const input = [...commits, ...others.map((commit) => `^${commit}`)].map((line) => `${line}\n`).join('');
  return new Set(fields(await git(dir, ['rev-list', '--stdin', '--not', '--branches', '--remotes'], { input }), '\n'));
}
