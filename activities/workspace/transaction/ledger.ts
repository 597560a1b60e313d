import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { removeWithCopies } from '../../store/repair.ts';
import { readStored, writeStored } from '../../store/stored-file.ts';
import type { Checkout } from '../git/checkout.ts';
import { branchRef, resolveCommit, runRef } from '../git/refs.ts';
import { treeOf } from '../git/trees.ts';
import { type Ledger, ledgerSchema, type Span, spanSchema } from './ledger-schema.ts';

const ANSWERS_KEPT = 40;

export function readLedger(checkout: Checkout): Ledger | null {
  return readStored(join(checkout.stateDir, 'ledger.json'), ledgerSchema);
}

export function writeLedger(checkout: Checkout, ledger: Ledger): void {
  writeStored(join(checkout.stateDir, 'ledger.json'), ledger);
}

/** Keeps only the id of its head, by which the next launch tells that the run had a branch. */
export function forgetLedger(checkout: Checkout): void {
  const head = readLedger(checkout)?.head;
  if (head) writeStored(join(checkout.stateDir, 'cleaned.json'), { head });
  removeWithCopies(join(checkout.stateDir, 'ledger.json'));
  forgetSpans(checkout);
}

/** Where the run's branch stood when `clean` removed its refs. Git may since have pruned the commit. */
export function readCleanedHead(checkout: Checkout): string | null {
  return readStored(join(checkout.stateDir, 'cleaned.json'), z.object({ head: z.string() }))?.head ?? null;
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
  const files = { partial: [], leftOut: {}, ignored: [], spared: [], scannedAt: 0 };
  return { ...place, ...commits, ...files, turn: null, merge: null, untold: [], answers: [], pending: null };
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
  return readStored(spansFile(checkout, iteration), z.object({ spans: z.array(spanSchema) }))?.spans ?? null;
}

export function writeSpans(checkout: Checkout, iteration: number, spans: Span[]): void {
  writeStored(spansFile(checkout, iteration), { spans });
}

export function forgetSpans(checkout: Checkout): void {
  rmSync(join(checkout.stateDir, 'work'), { recursive: true, force: true });
}

function spansFile(checkout: Checkout, iteration: number): string {
  return join(checkout.stateDir, 'work', `${iteration}.json`);
}
