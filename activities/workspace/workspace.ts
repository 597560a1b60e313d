import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { readTurn } from '../process/turn-folder.ts';
import { setAsideCharterEdit } from '../store/charter.ts';
import { readJson, writeJson } from '../store/files.ts';
import { note, notice } from '../store/journal.ts';
import { amendLaunch, type Launch, runPath, turnFolder } from '../store/launch.ts';
import { moveToWorktree } from './branch/worktree.ts';
import { checkoutOf, worktreePath } from './checkout-of.ts';
import type { Access, GitNote } from './git/checkout.ts';
import { lock } from './locks.ts';
import { quiesce } from './occupant.ts';
import { runCommand } from './run-command.ts';
import { readSpans } from './transaction/ledger.ts';
import { closeTurn, openTurn } from './turn-window.ts';

/** Who has the checkout. What changes inside a bracket is the turn's, and what changes outside is the person's. */
interface Bracket {
  iteration: number;
  /** The turn or command that is about to start. */
  turn: string;
  access: Access;
}

interface OpenBracket extends Bracket {
  /** What git knows it by. A turn that is entered again, after a crash, gets another. */
  id: string;
  /** When `turn` was let in. If it never started, that is when the bracket ended. */
  enteredAt: number;
}

const SETUP_TIMEOUT_MS = 30 * 60_000;
/** Within this long of a turn's end, a person's edit could not be told from the turn's anyway. */
const FRESH_MS = 1000;
/** A check that starts this soon after another finds what that one built. */
const BETWEEN_CHECKS_MS = 3000;
const lastKnown = new Map<string, number>();

/** Hands the checkout to a turn that is about to start. `partial`: an earlier try has left work in it. */
export async function enterCheckout(
  launch: Launch,
  bracket: Bracket,
  signal: AbortSignal,
): Promise<{ partial: boolean }> {
  if (launch.branch === null) return { partial: false };
  const open = readJson<OpenBracket>(fileOf(launch));
  if (open && bracket.access === 'check' && isFreshCheck(launch, open)) {
    keep(launch, { ...open, turn: bracket.turn });
    return { partial: false };
  }
  if (launch.setupDue) await setUp(launch, bracket.iteration, signal);
  const { partial } = await reclaim(launch, bracket.iteration, bracket);
  if (launch.setupDue) return enterCheckout(launch, bracket, signal);
  // That work has been committed if the actor did so itself, or a person edited on top of it.
  return { partial: partial || Boolean(readSpans(checkoutOf(launch), bracket.iteration)?.length) };
}

/** Takes the checkout back from whichever turn has it, as of that turn's end, and mends what the turn did to it. */
export async function leaveCheckout(launch: Launch): Promise<void> {
  const open = readJson<OpenBracket>(fileOf(launch));
  if (!open) return;
  const { iteration, id, access, enteredAt } = open;
  const folder = turnFolder(launch, open.turn);
  const endedAt = readTurn(folder).kind === 'absent' ? enteredAt : (await quiesce(folder)).endedAt;
  setAsideCharterEdit(launch);
  const { notes } = await closeTurn(checkoutOf(launch), { iteration, turn: id, access, endedAt });
  tell(launch, iteration, notes);
  rmSync(fileOf(launch), { force: true });
  lastKnown.set(launch.runId, endedAt);
}

/** Commits what a person has changed, before the loop itself touches the tree. Hours can pass between two steps. */
export async function settleCheckout(launch: Launch, iteration: number): Promise<void> {
  if (launch.branch === null || Date.now() - (lastKnown.get(launch.runId) ?? 0) < FRESH_MS) return;
  await reclaim(launch, iteration, null);
}

function isFreshCheck(launch: Launch, { access, turn }: OpenBracket): boolean {
  const state = readTurn(turnFolder(launch, turn));
  const result = access === 'check' && state.kind === 'finished' ? state.result : null;
  return result !== null && !result.cutShort && Date.now() - result.endedAt < BETWEEN_CHECKS_MS;
}

/** If the person has left the checkout on another branch, it is theirs, and the run moves out. */
async function reclaim(launch: Launch, iteration: number, next: Bracket | null): Promise<{ partial: boolean }> {
  await leaveCheckout(launch);
  setAsideCharterEdit(launch);
  const open = (): ReturnType<typeof openTurn> => {
    const bracket = next && { ...next, id: `${next.turn.replaceAll('/', '-')}-${randomBytes(3).toString('hex')}` };
    // Kept first, so that git never has a turn open whose end cannot be dated.
    if (bracket) keep(launch, bracket);
    return openTurn(checkoutOf(launch), { iteration, turn: bracket?.id ?? null, access: next?.access });
  };
  let opened = await open();
  if (opened.kind === 'left' && launch.dir === launch.origin) {
    await moveOut(launch, iteration);
    opened = await open();
  }
  if (opened.kind === 'left')
    throw new Error(`The run's worktree, ${launch.dir}, is not on ${launch.branch}. Switch it back.`);
  tell(launch, iteration, opened.notes);
  return opened;
}

async function moveOut(launch: Launch, iteration: number): Promise<void> {
  const dir = worktreePath(launch.runId);
  const { branch } = await moveToWorktree(checkoutOf(launch), dir, { copy: launch.config.worktree.copy });
  lock({ ...launch, dir });
  note(launch, { type: 'moved', checkout: dir, branch }, 'moved');
  notice(launch, iteration, {
    kind: 'moved',
    text: `The checkout was left on another branch, so the run moved to a worktree: ${dir}`,
  });
  amendLaunch(launch, { dir, branch, setupDue: true });
}

async function setUp(launch: Launch, iteration: number, signal: AbortSignal): Promise<void> {
  const run = launch.config.worktree.setup;
  if (run !== null) {
    const command = { id: `${launch.id}/setup`, iteration, run, timeout: SETUP_TIMEOUT_MS };
    const enter = (turn: string): Promise<unknown> => reclaim(launch, iteration, { iteration, turn, access: 'check' });
    const { status, output } = await runCommand(launch, { ...command, enter }, signal);
    await leaveCheckout(launch);
    if (status !== 'passed')
      notice(launch, iteration, {
        kind: 'repaired',
        text: `worktree.setup did not succeed, and the run goes on without it: ${output.slice(-300)}`,
      });
  }
  amendLaunch(launch, { setupDue: false });
}

/** An edit to the charter has its own notice already. */
export function tell(launch: Launch, iteration: number, notes: GitNote[]): void {
  for (const each of notes) if (each.kind !== 'charter_edit') notice(launch, iteration, each);
}

function keep(launch: Launch, bracket: Omit<OpenBracket, 'enteredAt'>): void {
  writeJson(fileOf(launch), { ...bracket, enteredAt: Date.now() }, { durable: true });
}

function fileOf({ runId, id }: Launch): string {
  return runPath(runId, 'turns', id, 'bracket.json');
}
