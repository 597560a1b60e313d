import { existsSync } from 'node:fs';
import { StepFailure } from '../../core/run/failure.ts';
import { RESERVE_BYTES, releaseReserve } from './disk-reserve.ts';
import { readText, writeOnce, writeWhole } from './files.ts';
import { type Launch, readLaunch, runPath } from './launch.ts';
import { ifWritable } from './repair.ts';

/** Keeps a launch from starting another turn. Unlike a signal, it works with no worker and no server. */
export function halt(launch: Launch): void {
  if (isHalted(launch)) return;
  // On a full disk, this frees space for the turn's result and the last commits.
  releaseReserve(launch.runId, RESERVE_BYTES / 4);
  writeWhole(runPath(launch.runId, 'halted'), launch.id);
}

export function throwIfHalted(launch: Launch): void {
  if (isHalted(launch)) throw new StepFailure('Halted', 'The run was stopped on its host.');
}

export function isHalted(launch: Launch): boolean {
  return readText(runPath(launch.runId, 'halted')) === launch.id || lostCause(launch) !== null;
}

/** Records why a launch cannot go on, as a sentence. It is then halted, and whoever closes it closes it as `lost`. */
export function markLost({ runId, id }: Launch, cause: string): void {
  writeOnce(runPath(runId, 'lost', id), cause, { durable: true });
}

export function lostCause({ runId, id }: Launch): string | null {
  const file = runPath(runId, 'lost', id);
  return existsSync(file) ? readText(file) : null;
}

/** For a file that a run cannot do without, and that has no good copy. Returns what to tell the user. */
export function loseRun(runId: string, file: string): string {
  const launch = readLaunch(runId);
  if (launch) ifWritable(() => markLost(launch, `${file} was damaged.`));
  return 'Its run ends, and "ouroboros status" says how to continue it.';
}
