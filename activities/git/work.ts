import { posix } from 'node:path';
import { closeAbandoned } from './aftermath.ts';
import type { Checkout } from './checkout.ts';
import { addCommit, beginDraft, leadBranch, publish } from './draft.ts';
import { loadLedger, readSpans, recall, remember } from './ledger.ts';
import { sift } from './left-out.ts';
import { covering, naming } from './paths.ts';
import { catchUp, commitPartial, isAtHome } from './person.ts';
import { hashProduct } from './product.ts';
import { resolveCommit } from './refs.ts';
import { saveCommit } from './saved.ts';
import { readStatus, snapshot } from './status.ts';
import { summarize, type Work } from './summary.ts';
import { type Change, diffTrees, editTree, pathsOf } from './trees.ts';

export { revertWork } from './revert.ts';
export type { Work } from './summary.ts';

/** Commits what the actor left uncommitted, and describes all of the iteration's own changes. */
export async function commitWork(
  checkout: Checkout,
  { iteration, subject, body }: { iteration: number; subject: string | null; body?: string | null },
): Promise<Work> {
  const draft = await beginDraft(checkout, iteration);
  if (await closeAbandoned(draft)) return commitWork(checkout, { iteration, subject, body });
  const { ledger, plan } = draft;
  if (ledger.partial.length > 0) {
    const isHere = await catchUp(draft);
    await commitPartial(draft, { step: 'work', subject: subject?.trim() || subjectFor(ledger.partial), body });
    plan.resetIndex = isHere;
    await publish(draft);
  }
  return summarize(checkout, readSpans(checkout, iteration) ?? [], ledger.head);
}

/** Commits these files or folders, which the loop itself wrote, and nothing else. `null` when they did not change. */
export async function commitOwn(
  checkout: Checkout,
  { iteration, step, subject, paths }: { iteration: number; step: string; subject: string; paths: string[] },
): Promise<string | null> {
  const draft = await beginDraft(checkout, iteration);
  const { dir, ledger, plan } = draft;
  const key = `own ${iteration} ${step}`;
  const only = paths.map((path) => posix.relative(dir, posix.resolve(dir, path)));
  const status = only.length > 0 ? await readStatus(dir, checkout.charterPath, { only, readOnly: true }) : null;
  if (status && !isAtHome(draft, status)) throw new Error(`The checkout ${dir} has left the branch ${ledger.branch}.`);
  const { taken } = await sift(dir, status?.entries ?? [], { charterPath: checkout.charterPath });
  if (!status || taken.length === 0) return recall<string | null>(ledger, key) ?? null;

  let tree: string;
  if (status.head === ledger.head) {
    leadBranch(draft, status.head);
    tree = await snapshot(dir, status, ledger.tree, taken);
  } else {
    await catchUp(draft, only);
    const written = await snapshot(dir, status, 'HEAD', taken);
    tree = await editTree(dir, ledger.tree, await diffTrees(dir, 'HEAD', written));
    plan.files = plan.files.filter(({ path }) => !covering(only)(path));
  }
  const commit = remember(ledger, key, await addCommit(draft, tree, { step, subject }));
  plan.resetIndex = true;
  await publish(draft);
  return commit;
}

/** Puts the tag `ouroboros/<run>/ok-<iteration>` on the loop's head. */
export async function tagAccepted(checkout: Checkout, iteration: number): Promise<void> {
  const draft = await beginDraft(checkout, iteration);
  const key = `tag ${iteration}`;
  if (recall(draft.ledger, key)) return;
  const tag = `refs/tags/ouroboros/${checkout.run}/ok-${iteration}`;
  const earlier = await resolveCommit(draft.dir, tag);
  if (earlier && earlier !== draft.ledger.head) saveCommit(draft, 'tag', earlier);
  draft.plan.refs[tag] = remember(draft.ledger, key, draft.ledger.head);
  await publish(draft);
}

/** The last commit that the loop made or accepted. */
export async function loopHead(checkout: Checkout): Promise<string> {
  return (await loadLedger(checkout)).head;
}

/** The latest commit on the run's branch that holds a person's changes. */
export async function lastPersonCommit(checkout: Checkout): Promise<string | null> {
  return (await loadLedger(checkout)).person;
}

/** A short hash of the loop's head without the bookkeeping paths: equal hashes, equal product. */
export async function productTree(checkout: Checkout): Promise<string> {
  return hashProduct(checkout, await loopHead(checkout));
}

function subjectFor(changes: Change[]): string {
  if (changes.every(({ before }) => !before)) return `Add ${naming(pathsOf(changes))}`;
  return `${changes.every(({ after }) => !after) ? 'Remove' : 'Change'} ${naming(pathsOf(changes))}`;
}
