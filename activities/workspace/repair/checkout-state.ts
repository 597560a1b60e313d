import { gitFolderTime } from '../git/file-clock.ts';
import { statOf } from '../git/file-names.ts';
import { commonDirOf, gitDirOf, operationChangedAfter } from '../git/git-folder.ts';
import { branchRef, descends, type Refs, readReflog, readRefs } from '../git/refs.ts';
import type { Status } from '../git/status.ts';
import type { TurnWindow } from '../transaction/ledger-schema.ts';
import type { Transaction } from '../transaction/transaction.ts';
import { isOnRunBranch } from '../user-edits/user-edits.ts';
import { readRepairedStatus } from './emptied-files.ts';

export interface EndedTurn extends TurnWindow {
  endedAt: number;
  /** If nobody saw the turn end, a checkout found on another branch may have been switched by the user. */
  isEndKnown: boolean;
}

/** The checkout as it is found after a turn. */
export interface CheckoutState {
  turn: EndedTurn;
  status: Status;
  refs: Refs;
  /** Where the run's branch stands. */
  tip: string | null;
  /** What is half done, if anything. */
  operation: string | null;
  /** The user has used git here since the turn ended, so HEAD, the index and the branch are not ours to move. */
  userTookOver: boolean;
}

export async function readCheckoutState(tx: Transaction, turn: EndedTurn): Promise<CheckoutState> {
  const { dir, ledger } = tx;
  const [status, refs] = await Promise.all([readRepairedStatus(tx), readRefs(dir)]);
  const tip = refs.branches[ledger.branch] ?? null;
  const operation = status.operation ?? (status.hasConflicts ? 'merge' : null);
  const state = { turn, status, refs, tip, operation, userTookOver: false };
  if (isOnRunBranch(tx, status) && tip === ledger.head) return state;
  const userTookOver =
    (!turn.isEndKnown && status.branch !== ledger.branch) ||
    operationChangedAfter(dir, turn.endedAt) ||
    wasWrittenAfter(gitDirOf(dir), 'HEAD', turn.endedAt) ||
    (await logSince(dir, 'HEAD', turn.endedAt)).hasMoved;
  return { ...state, userTookOver };
}

/** Where the agent left the run's branch, under whatever the user has put on it since. */
export async function tipAtEnd({ dir, ledger }: Transaction, { turn, tip }: CheckoutState): Promise<string> {
  const { hasMoved, earlier } = await logSince(dir, branchRef(ledger.branch), turn.endedAt);
  const commit = hasMoved ? earlier : tip;
  return commit && (await descends(dir, commit, ledger.head)) ? commit : ledger.head;
}

async function logSince(
  dir: string,
  ref: string,
  time: number,
): Promise<{ hasMoved: boolean; earlier: string | null }> {
  // The log has whole seconds; the time of its file shows more exactly whether the last entry came later.
  const isLastLate = wasWrittenAfter(ref === 'HEAD' ? gitDirOf(dir) : commonDirOf(dir), `logs/${ref}`, time);
  const log = await readReflog(dir, ref);
  const early = log.filter((entry, at) => entry.at <= time && !(at === 0 && isLastLate));
  return { hasMoved: early[0] !== log[0], earlier: early[0]?.commit ?? null };
}

function wasWrittenAfter(folder: string, name: string, time: number): boolean {
  return Math.floor(statOf(folder, name)?.mtimeMs ?? 0) > gitFolderTime(folder, time);
}
