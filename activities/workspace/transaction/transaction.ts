import { redact } from '../../../core/redact.ts';
import { oneLine, printable } from '../../../core/text.ts';
import type { Checkout, GitNote } from '../git/checkout.ts';
import { git, tryGit } from '../git/command.ts';
import { gitDirOf } from '../git/git-folder.ts';
import { runRef } from '../git/refs.ts';
import { editTree } from '../git/trees.ts';
import { loadLedger, readSpans, writeLedger } from './ledger.ts';
import type { Ledger, Plan } from './ledger-schema.ts';
import { applyPlan, finishPending } from './plan.ts';
import { recover } from './recover.ts';

/** One step's decisions. Until `commitTransaction`, they only add objects that nothing refers to. */
export interface Transaction {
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

const FALLBACK_IDENTITY = { NAME: 'Ouroboros', EMAIL: 'ouroboros@localhost' };
const FALLBACK_IDENTITY_ENV = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) =>
    Object.entries(FALLBACK_IDENTITY).map(([key, value]) => [`GIT_${who}_${key}`, value]),
  ),
);

/** Without an iteration, the step belongs to the same one as the step before. */
export async function beginTransaction(checkout: Checkout, iteration?: number): Promise<Transaction> {
  gitDirOf(checkout.dir);
  const ledger = await finishPending(checkout, await recover(checkout, await loadLedger(checkout)));
  return transactionOn(checkout, ledger, iteration ?? ledger.iteration);
}

export function transactionOn(checkout: Checkout, before: Ledger, iteration: number): Transaction {
  const refs = { branch: null, refs: {}, spans: null, stashes: null };
  const tree = { attach: null, forgetOperation: false, files: [], resetIndex: false };
  const plan: Plan = { decidedAt: Date.now(), iteration, ...refs, ...tree };
  return { checkout, dir: checkout.dir, before, ledger: { ...before, dir: checkout.dir, iteration }, plan };
}

export async function commitTransaction({ checkout, before, ledger, plan }: Transaction): Promise<void> {
  for (const name of ['head', 'base', 'reviewed'] as const) {
    if (ledger[name] !== before[name]) plan.refs[runRef(checkout.run, name)] = ledger[name];
  }
  if (plan.branch) plan.branch.to = ledger.head;
  const movesRefs = Object.keys(plan.refs).length > 0 || plan.branch?.from !== plan.branch?.to;
  if (!movesRefs && !plan.attach && !plan.resetIndex && !plan.stashes && plan.files.length === 0) {
    return writeLedger(checkout, ledger);
  }
  writeLedger(checkout, { ...before, pending: { plan, next: ledger } });
  await applyPlan(checkout, plan, ledger);
}

/** The loop's head with the actor's uncommitted work: what the checkout holds if nobody has touched it. */
export async function expectedTree({ dir, ledger }: Transaction): Promise<string> {
  if (ledger.partial.length > 0 && ledger.withPartial?.on === ledger.tree) return ledger.withPartial.tree;
  return editTree(dir, ledger.tree, ledger.partial);
}

/** Plans to move the run's branch from `tip` to the loop's head. The plan fails if the branch moves meanwhile. */
export function planBranchUpdate(tx: Transaction, tip: string | null): void {
  tx.plan.branch = { from: tip, to: tx.ledger.head };
}

/** Commits the tree on the loop's head. No change, no commit. */
export async function addCommit(tx: Transaction, tree: string, message: Message): Promise<string | null> {
  const { ledger } = tx;
  if (tree === ledger.tree) return null;
  ledger.head = await makeCommit(tx, tree, [ledger.head], message);
  ledger.tree = tree;
  return ledger.head;
}

export async function makeCommit(tx: Transaction, tree: string, parents: string[], message: Message): Promise<string> {
  const trailers = { Launch: tx.checkout.launch, Iteration: tx.plan.iteration, Step: message.step };
  const paragraphs = [
    oneLine(redact(message.subject, tx.checkout.secrets), 200),
    redact(printable(message.body ?? ''), tx.checkout.secrets)
      .replace(/^\n+/, '')
      .trimEnd(),
    Object.entries(trailers)
      .map(([name, value]) => `Ouroboros-${name}: ${value}`)
      .join('\n'),
  ];
  const input = Buffer.from(`${paragraphs.filter(Boolean).join('\n\n')}\n`);
  const args = ['commit-tree', '--no-gpg-sign', ...[...new Set(parents)].flatMap((parent) => ['-p', parent]), tree];
  return (await tryGit(tx.dir, args, { input })) ?? git(tx.dir, args, { input, env: FALLBACK_IDENTITY_ENV });
}

/** Counts the commits from `from` to the loop's head as this iteration's own. */
export function attributeCommits(tx: Transaction, from: string): void {
  const { plan, ledger } = tx;
  if (from === ledger.head) return;
  const spans = plan.spans ?? readSpans(tx.checkout, plan.iteration) ?? [];
  const last = spans.at(-1);
  plan.spans =
    last?.to === from ? spans.with(-1, { from: last.from, to: ledger.head }) : [...spans, { from, to: ledger.head }];
}

export function addNote(tx: Transaction, kind: GitNote['kind'], text: string, restore: string | null = null): void {
  addNotes(tx, [{ kind, text, restore }]);
}

export function addNotes({ ledger }: Transaction, notes: GitNote[]): void {
  const fresh = notes.filter(
    (note) => !ledger.untold.some((known) => known.text === note.text && known.restore === note.restore),
  );
  ledger.untold = [...ledger.untold, ...fresh];
}

export function takeNotes({ ledger }: Transaction): GitNote[] {
  const notes = ledger.untold;
  ledger.untold = [];
  return notes;
}
