import { statfsSync } from 'node:fs';
import type { StopReason } from '../../core/run/stop.ts';
import { RESERVE_BYTES } from '../store/disk-reserve.ts';
import { isHalted } from '../store/halt.ts';
import { homePath } from '../store/home.ts';
import { note, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';

const STEP = 'write to disk';
/** Enough for `status` to report it. More would use up the reserve. */
const TIMES_NOTED = 2;

/** Space freed by stopped runs' reserve files does not count as free. */
export function isDiskFull(): boolean {
  const { bavail, bfree, bsize, blocks } = statfsSync(homePath());
  return blocks > 0 && (process.getuid?.() === 0 ? bfree : bavail) * bsize < 2 * RESERVE_BYTES;
}

/**
 * With the home's disk full, the embedded server may record nothing, so that no step fails and no timer fires. This
 * says so in the journal, and gives the reason to close the run if it was stopped or its deadline has passed.
 */
export function handleFullDisk(launch: Launch): StopReason | null {
  const { stopped, fault, stops } = viewOf(launch);
  if (stopped || !isDiskFull()) return null;
  if (isHalted(launch)) return 'user';
  if (stops.deadline && Date.now() >= stops.deadline.at) return stops.deadline.reason;
  if ((fault?.count ?? 0) < TIMES_NOTED) {
    note(launch, { type: 'fault', step: STEP, message: `The disk that holds ${homePath()} is full.` });
  }
  return null;
}
