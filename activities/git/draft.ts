import { oneLine, printable } from '../../core/text.ts';
import type { Checkout, GitNote } from './checkout.ts';
import { git, tryGit } from './command.ts';
import { gitDirOf } from './layout.ts';
import { type Ledger, loadLedger, readSpans, writeLedger } from './ledger.ts';
import { carryOut, finishPending, type Plan } from './plan.ts';
import { runRef } from './refs.ts';
import { editTree } from './trees.ts';

/** One step's decisions. Until `publish`, they only add objects that nothing refers to. */
export interface Draft {
  checkout: Checkout;
  dir: string;
  /** The ledger as the step found it, and as it will leave it. */
  before: Ledger;
  ledger: Ledger;
  plan: Plan;
}

export interface Message {
  step: string;
  subject: string;
  body?: string | null;
}

const STAND_IN = { NAME: 'Ouroboros', EMAIL: 'ouroboros@localhost' };
const STAND_IN_ENV = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) =>
    Object.entries(STAND_IN).map(([key, value]) => [`GIT_${who}_${key}`, value]),
  ),
);

/** Without an iteration, the step belongs to the same one as the step before. */
export async function beginDraft(checkout: Checkout, iteration?: number): Promise<Draft> {
  gitDirOf(checkout.dir);
  const ledger = await finishPending(checkout, await loadLedger(checkout));
  return draftOn(checkout, ledger, iteration ?? ledger.iteration);
}

export function draftOn(checkout: Checkout, before: Ledger, iteration: number): Draft {
  const refs = { branch: null, refs: {}, spans: null, stashes: null };
  const tree = { attach: null, forgetOperation: false, files: [], resetIndex: false };
  const plan: Plan = { decidedAt: Date.now(), iteration, ...refs, ...tree };
  return { checkout, dir: checkout.dir, before, ledger: { ...before, dir: checkout.dir, iteration }, plan };
}

export async function publish({ checkout, before, ledger, plan }: Draft): Promise<void> {
  for (const name of ['head', 'base', 'reviewed'] as const) {
    if (ledger[name] !== before[name]) plan.refs[runRef(checkout.run, name)] = ledger[name];
  }
  if (plan.branch) plan.branch.to = ledger.head;
  const movesRefs = Object.keys(plan.refs).length > 0 || plan.branch?.from !== plan.branch?.to;
  if (!movesRefs && !plan.attach && !plan.resetIndex && !plan.stashes && plan.files.length === 0) {
    return writeLedger(checkout, ledger);
  }
  writeLedger(checkout, { ...before, pending: { plan, next: ledger } });
  await carryOut(checkout, plan, ledger);
}

/** The loop's head with the actor's uncommitted work: what the checkout holds if nobody has touched it. */
export async function expectedTree({ dir, ledger }: Draft): Promise<string> {
  if (ledger.partial.length > 0 && ledger.withPartial?.on === ledger.tree) return ledger.withPartial.tree;
  return editTree(dir, ledger.tree, ledger.partial);
}

/** Has the run's branch, which stands at `tip`, end up at the loop's head. It fails if the branch moves meanwhile. */
export function leadBranch(draft: Draft, tip: string | null): void {
  draft.plan.branch = { from: tip, to: draft.ledger.head };
}

/** Commits the tree on the loop's head. No change, no commit. */
export async function addCommit(draft: Draft, tree: string, message: Message): Promise<string | null> {
  const { ledger } = draft;
  if (tree === ledger.tree) return null;
  ledger.head = await makeCommit(draft, tree, [ledger.head], message);
  ledger.tree = tree;
  return ledger.head;
}

export async function makeCommit(draft: Draft, tree: string, parents: string[], message: Message): Promise<string> {
  const trailers = { Launch: draft.checkout.launch, Iteration: draft.plan.iteration, Step: message.step };
  const paragraphs = [
    oneLine(message.subject, 200),
    printable(message.body ?? '')
      .replace(/^\n+/, '')
      .trimEnd(),
    Object.entries(trailers)
      .map(([name, value]) => `Ouroboros-${name}: ${value}`)
      .join('\n'),
  ];
  const input = Buffer.from(`${paragraphs.filter(Boolean).join('\n\n')}\n`);
  const args = ['commit-tree', '--no-gpg-sign', ...[...new Set(parents)].flatMap((parent) => ['-p', parent]), tree];
  return (await tryGit(draft.dir, args, { input })) ?? git(draft.dir, args, { input, env: STAND_IN_ENV });
}

/** Counts the commits from `from` to the loop's head as this iteration's own. */
export function claimCommits(draft: Draft, from: string): void {
  const { plan, ledger } = draft;
  if (from === ledger.head) return;
  const spans = plan.spans ?? readSpans(draft.checkout, plan.iteration) ?? [];
  const last = spans.at(-1);
  plan.spans =
    last?.to === from ? spans.with(-1, { from: last.from, to: ledger.head }) : [...spans, { from, to: ledger.head }];
}

export function tell(draft: Draft, kind: GitNote['kind'], text: string, restore: string | null = null): void {
  tellAll(draft, [{ kind, text, restore }]);
}

export function tellAll({ ledger }: Draft, notes: GitNote[]): void {
  const fresh = notes.filter(
    (note) => !ledger.untold.some((known) => known.text === note.text && known.restore === note.restore),
  );
  ledger.untold = [...ledger.untold, ...fresh];
}

export function takeNotes({ ledger }: Draft): GitNote[] {
  const notes = ledger.untold;
  ledger.untold = [];
  return notes;
}
