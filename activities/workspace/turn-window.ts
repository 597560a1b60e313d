import type { Access, Checkout, GitNote } from './git/checkout.ts';
import { clearLocks, operationIn } from './git/git-folder.ts';
import { branchRef, readRefs } from './git/refs.ts';
import { listDirtyInSubmodules } from './git/submodules.ts';
import { readRepairedStatus } from './repair/emptied-files.ts';
import { closeAbandonedTurn, reconcileTurn } from './repair/reconcile-turn.ts';
import { loadLedger, readLedger, recall, remember } from './transaction/ledger.ts';
import type { TurnWindow } from './transaction/ledger-schema.ts';
import { beginTransaction, commitTransaction, takeNotes } from './transaction/transaction.ts';
import { commitUserEdits, isOnRunBranch } from './user-edits/user-edits.ts';

type Ready = { kind: 'ready'; partial: boolean; notes: GitNote[] };

interface Opening {
  iteration: number;
  /** Unique to one try. With `null` no turn begins, and the call only commits the user's edits. */
  turn: string | null;
  /** How to close the turn should nobody else do it. `write`, which undoes the least, when not given. */
  access?: Access;
}

interface Closing {
  iteration: number;
  turn: string;
  access: Access;
  /** Changes after this time are attributed to the user. */
  endedAt: number;
}

/**
 * Readies the checkout for a turn or check, committing what the user changed since the last one. `partial` says that
 * the tree holds uncommitted work of the actor's. `left` says that the user has switched it elsewhere.
 */
export async function openTurn(checkout: Checkout, opening: Opening): Promise<Ready | { kind: 'left' }> {
  const { iteration, turn, access = 'write' } = opening;
  const tx = await beginTransaction(checkout, iteration);
  const { dir, ledger } = tx;
  const key = `open ${iteration} ${turn}`;
  const answer = recall<Ready>(ledger, key);
  if (answer && turn !== null) return answer;
  if (await closeAbandonedTurn(tx)) return openTurn(checkout, opening);

  const [status, refs, dirtyInSubmodules] = await Promise.all([
    readRepairedStatus(tx),
    turn === null ? null : readRefs(dir),
    turn === null ? [] : listDirtyInSubmodules(dir),
  ]);
  if (!isOnRunBranch(tx, status)) return { kind: 'left' };
  await clearLocks(dir, [branchRef(ledger.branch)]);
  await commitUserEdits(tx, status);
  if (turn !== null && refs)
    ledger.turn = { id: turn, iteration, access, openedAt: Date.now(), refs, dirtyInSubmodules };
  const repeated = ledger.answers.at(-1)?.[0] === key ? (answer?.notes ?? []) : [];
  const notes = [...repeated, ...takeNotes(tx)];
  const ready = remember<Ready>(ledger, key, { kind: 'ready', partial: ledger.partial.length > 0, notes });
  await commitTransaction(tx);
  return ready;
}

/** Ends an agent's or check's turn: repairs the checkout, restores protected paths, and records the actor's work. */
export async function closeTurn(checkout: Checkout, closing: Closing): Promise<{ notes: GitNote[] }> {
  const tx = await beginTransaction(checkout, closing.iteration);
  const { turn } = tx.ledger;
  const key = `close ${closing.iteration} ${closing.turn}`;
  if (turn?.id !== closing.turn) return { notes: recall<GitNote[]>(tx.ledger, key) ?? [] };
  await reconcileTurn(tx, { ...turn, access: closing.access, endedAt: closing.endedAt, isEndKnown: true });
  const notes = remember(tx.ledger, key, takeNotes(tx));
  await commitTransaction(tx);
  return { notes };
}

/** Whether the checkout is on the run's branch with nothing half done. Changes nothing. */
export async function isOnBranch(checkout: Checkout): Promise<boolean> {
  if (await operationIn(checkout.dir)) return false;
  const [{ current }, { branch }] = await Promise.all([readRefs(checkout.dir), loadLedger(checkout)]);
  return current === branch;
}

/** The window that is open, and what the last opening or closing had to say. It runs no git command. */
export function readWindow(checkout: Checkout): {
  window: TurnWindow | null;
  lastNotes: { iteration: number; notes: GitNote[] };
} {
  const ledger = readLedger(checkout);
  const [key = '', answer] = ledger?.answers.at(-1) ?? [];
  const [step, iteration] = key.split(' ');
  const notes = step === 'close' ? (answer as GitNote[]) : step === 'open' ? (answer as Ready).notes : [];
  return {
    window: ledger?.turn ?? ledger?.pending?.next.turn ?? null,
    lastNotes: { iteration: Number(iteration), notes },
  };
}
