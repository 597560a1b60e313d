import { StepFailure } from '../../core/run/failure.ts';
import { readText, writeWhole } from '../disk/files.ts';
import { RESERVE_BYTES, releaseReserve } from '../journal/reserve.ts';
import { type Launch, runPath } from './launch.ts';

/** Keeps a launch from starting another turn. Unlike a signal, it works with no worker and no server. */
export function halt({ runId, id }: Launch): void {
  // On a full disk, this is the room for the turn's result and the last commits.
  releaseReserve(runId, RESERVE_BYTES / 4);
  writeWhole(runPath(runId, 'halted'), id);
}

export function refuseIfHalted({ runId, id }: Launch): void {
  if (readText(runPath(runId, 'halted')) === id) throw new StepFailure('Halted', 'The run was stopped on its host.');
}
