import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, writeJson } from '../../store/files.ts';
import type { Opened } from '../branch/open-branch.ts';
import type { Access, Checkout, GitNote } from '../git/checkout.ts';
import { branchRef, type Refs, resolveCommit, runRef } from '../git/refs.ts';
import { type Change, treeOf } from '../git/trees.ts';
import type { LeftOut } from '../user-edits/left-out.ts';
import type { Plan } from './plan.ts';

const ANSWERS_KEPT = 40;

/** Commits in a row that are all one iteration's own. */
export interface Span {
  from: string;
  to: string;
}

export interface OpenTurn {
  id: string;
  iteration: number;
  access: Access;
  openedAt: number;
  refs: Refs;
}

/** What the loop knows of the checkout. It is kept where no agent's git command reaches. */
export interface Ledger {
  version: 1;
  launch: string;
  dir: string;
  iteration: number;
  /** The branch asked for, and the one in use: they differ once a person's merge or rebase has held the first. */
  asked: string;
  branch: string;
  base: string;
  head: string;
  /** The tree of `head`. */
  tree: string;
  reviewed: string;
  person: string | null;
  /** The actor's uncommitted work, against `head`. */
  partial: Change[];
  /** The tree that `partial` makes of the tree `on`, so as not to build it again. */
  withPartial?: { on: string; tree: string };
  turn: OpenTurn | null;
  leftOut: LeftOut;
  ignored: string[];
  /** Files that were the user's alone before an agent committed them. No revert deletes these. */
  spared: string[];
  /** Notes that the next `openTurn` or `closeTurn` hands over. */
  untold: GitNote[];
  /** What the latest calls returned, for their repeats. */
  answers: [key: string, answer: unknown][];
  /** What this launch began with, once it has. */
  opened?: Opened;
  /** Decided, but perhaps not yet carried out. */
  pending: { plan: Plan; next: Ledger } | null;
}

export function readLedger(checkout: Checkout): Ledger | null {
  return readJson<Ledger>(join(checkout.stateDir, 'ledger.json'));
}

export function writeLedger(checkout: Checkout, ledger: Ledger): void {
  writeJson(join(checkout.stateDir, 'ledger.json'), ledger, { durable: true });
}

/** The stored ledger, or where there is none (a clone on another host) one made from the refs. */
export async function loadLedger(checkout: Checkout): Promise<Ledger> {
  const stored = readLedger(checkout);
  if (stored) return stored;
  const { dir, run, branch } = checkout;
  const [head, base, reviewed] = await Promise.all(
    ['head', 'base', 'reviewed'].map((name) => resolveCommit(dir, runRef(run, name))),
  );
  const tip = head ?? (await resolveCommit(dir, branchRef(branch)));
  if (!tip) throw new Error(`The run's branch ${branch} does not exist in ${dir}.`);
  return { ...(await newLedger(checkout, tip)), base: base ?? tip, reviewed: reviewed ?? base ?? tip };
}

export async function newLedger({ launch, dir, branch }: Checkout, head: string): Promise<Ledger> {
  const place = { launch, dir, iteration: 0, asked: branch, branch };
  const commits = { base: head, head, tree: await treeOf(dir, head), reviewed: head, person: null };
  const files = { partial: [], leftOut: {}, ignored: [], spared: [] };
  return { version: 1, ...place, ...commits, ...files, turn: null, untold: [], answers: [], pending: null };
}

export function recall<T>(ledger: Ledger, key: string): T | undefined {
  return ledger.answers.find(([known]) => known === key)?.[1] as T | undefined;
}

export function remember<T>(ledger: Ledger, key: string, answer: T): T {
  ledger.answers = ledger.answers.filter(([known]) => known !== key).slice(1 - ANSWERS_KEPT);
  ledger.answers.push([key, answer]);
  return answer;
}

/** An actor's own commits carry no trailers, so each iteration's are listed in a file of its own. */
export function readSpans(checkout: Checkout, iteration: number): Span[] | null {
  return readJson<{ spans: Span[] }>(spansFile(checkout, iteration))?.spans ?? null;
}

export function writeSpans(checkout: Checkout, iteration: number, spans: Span[]): void {
  writeJson(spansFile(checkout, iteration), { version: 1, spans }, { durable: true });
}

export function forgetSpans(checkout: Checkout): void {
  rmSync(join(checkout.stateDir, 'work'), { recursive: true, force: true });
}

function spansFile(checkout: Checkout, iteration: number): string {
  return join(checkout.stateDir, 'work', `${iteration}.json`);
}
