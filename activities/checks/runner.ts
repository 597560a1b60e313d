import { digest } from '../store/digest.ts';
import { type CommandResult, runCommand } from '../workspace/run-command.ts';
import { swapTree } from '../workspace/swap-tree.ts';
import { readWindow } from '../workspace/turn-window.ts';
import type { TurnEntry, Workspace } from '../workspace/workspace.ts';
import type { Check } from './list.ts';
import { placeInQueue } from './one-at-a-time.ts';

/** Runs a check once more, on another tree, or with `null` on the checkout as it stands. */
export type Runner = (check: Check, tree: string | null) => Promise<CommandResult>;

/** Each run is numbered within `round`, so a step that is repeated after a crash finds the results that it had. */
export function runnerFor(workspace: Workspace, round: string, iteration: number, signal: AbortSignal): Runner {
  const counts = new Map<string, number>();
  return (check, tree) => {
    const series = `${check.kind} ${check.id} ${tree}`;
    const time = (counts.get(series) ?? 0) + 1;
    counts.set(series, time);
    // Checks that have the same command and timeout share one run of it.
    const id = `${round}/${digest(`${check.run}\0${check.timeout}`, 8)}-${tree ? `${tree.slice(0, 8)}-` : ''}${time}`;
    const place = placeInQueue(workspace.launch, signal);
    return runCommand(workspace, { ...check, id, iteration }, signal, async (turn) => {
      await enter(workspace, turn, tree, signal);
      await place.wait(turn.id);
    }).finally(place.leave);
  };
}

async function enter(workspace: Workspace, turn: TurnEntry, tree: string | null, signal: AbortSignal): Promise<void> {
  const { window } = readWindow(workspace.checkout);
  if (window && (window.swap?.tree ?? null) !== tree) await workspace.leave();
  await workspace.enter(turn, signal);
  if (tree) await swapTree(workspace.checkout, tree);
}
