import { rmSync } from 'node:fs';
import { runCommand } from '../checks/command.ts';
import { readJson, writeJson } from '../disk/files.ts';
import type { GitNote } from '../git/checkout.ts';
import { closeTurn, openTurn } from '../git/turn.ts';
import { moveToWorktree } from '../git/worktree.ts';
import { note, notice } from '../journal/write.ts';
import { setAsideCharterEdit } from './charter.ts';
import { checkoutOf, worktreePath } from './checkout.ts';
import { amendLaunch, type Launch, runPath } from './launch.ts';
import { lock } from './lock.ts';

/** Who has the checkout. What changes inside a bracket is the turn's, and what changes outside is the person's. */
interface Bracket {
  iteration: number;
  turn: string;
  access: 'write' | 'read' | 'check';
}

const SETUP_TIMEOUT_MS = 30 * 60_000;
/** Within this long of a turn's end, a person's edit could not be told from the turn's anyway. */
const FRESH_MS = 1000;
const lastKnown = new Map<string, number>();

/** Hands the checkout to a turn. `partial`: an earlier try has left work in it. */
export async function enterCheckout(
  launch: Launch,
  bracket: Bracket,
  signal: AbortSignal,
): Promise<{ partial: boolean }> {
  if (launch.branch === null) return { partial: false };
  const open = readJson<Bracket & { partial: boolean }>(fileOf(launch));
  if (open?.turn === bracket.turn) return open;
  if (launch.setupDue) await setUp(launch, bracket.iteration, signal);
  const { partial } = await reclaim(launch, bracket);
  if (launch.setupDue) return enterCheckout(launch, bracket, signal);
  writeJson(fileOf(launch), { ...bracket, partial }, { durable: true });
  return { partial };
}

/** Takes the checkout back from whichever turn has it, and mends what that turn did to it. */
export async function leaveCheckout(launch: Launch, endedAt: number): Promise<void> {
  const open = readJson<Bracket>(fileOf(launch));
  if (!open) return;
  setAsideCharterEdit(launch);
  const { notes } = await closeTurn(checkoutOf(launch), { ...open, turn: refSafe(open.turn), endedAt });
  tell(launch, open.iteration, notes);
  rmSync(fileOf(launch), { force: true });
  lastKnown.set(launch.runId, endedAt);
}

/** Commits what a person has changed, before the loop itself touches the tree. Hours can pass between two steps. */
export async function settleCheckout(launch: Launch, iteration: number): Promise<void> {
  if (launch.branch === null || Date.now() - (lastKnown.get(launch.runId) ?? 0) < FRESH_MS) return;
  await reclaim(launch, { iteration, turn: null });
}

/** If the person has left the checkout on another branch, it is theirs, and the run moves out. */
async function reclaim(launch: Launch, opening: Parameters<typeof openTurn>[1]): Promise<{ partial: boolean }> {
  const { iteration, turn } = opening;
  // Git closes a turn that was left open by itself, and knows better when it ended.
  rmSync(fileOf(launch), { force: true });
  setAsideCharterEdit(launch);
  const open = (): ReturnType<typeof openTurn> =>
    openTurn(checkoutOf(launch), { ...opening, turn: turn && refSafe(turn) });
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
    const id = `${launch.id}/setup`;
    await enterCheckout({ ...launch, setupDue: false }, { iteration, turn: id, access: 'check' }, signal);
    const { status, output, endedAt } = await runCommand(
      launch,
      { id, iteration, run, timeout: SETUP_TIMEOUT_MS },
      signal,
    );
    await leaveCheckout(launch, endedAt);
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

function refSafe(turn: string): string {
  return turn.replaceAll('/', '-');
}

function fileOf({ runId, id }: Launch): string {
  return runPath(runId, 'turns', id, 'bracket.json');
}
