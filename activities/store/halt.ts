import { StepFailure } from '../../core/run/failure.ts';
import { RESERVE_BYTES, releaseReserve } from './disk-reserve.ts';
import { readText, writeWhole } from './files.ts';
import { type Launch, runPath } from './launch.ts';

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

export function isHalted({ runId, id }: Launch): boolean {
  return readText(runPath(runId, 'halted')) === id;
}
