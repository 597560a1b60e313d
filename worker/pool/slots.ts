import { setTimeout as sleep } from 'node:timers/promises';
import type { ActivitySlotInfo, CustomSlotSupplier, WorkerTuner } from '@temporalio/worker';
import { liveRuns } from '../../activities/store/runs.ts';

const POLL_MS = 500;
/** Clones compete for the disk and the network, and each slot that is offered keeps a poll open. */
const MAX_OFFERED = 4;

/**
 * Lets a worker ask its pool for a run only while it has room, so that runs wait their turn in Temporal's queue.
 * The runs are counted on disk, where they outlast both their `claimRun` activity and this process.
 */
export function tunerFor(slots: number): WorkerTuner {
  let offered = 0;
  const supplier: CustomSlotSupplier<ActivitySlotInfo> = {
    type: 'custom',
    async reserveSlot(_context, signal) {
      while (offered >= MAX_OFFERED || offered + liveRuns().length >= slots) {
        // The SDK takes any rejection but the signal's own reason for a fault.
        await sleep(POLL_MS, null, { signal }).catch(() => signal.throwIfAborted());
      }
      offered++;
      return {};
    },
    tryReserveSlot: () => null,
    markSlotUsed() {},
    releaseSlot() {
      offered--;
    },
  };
  const fixed = { type: 'fixed-size', numSlots: 40 } as const;
  return {
    activityTaskSlotSupplier: supplier,
    workflowTaskSlotSupplier: fixed,
    localActivityTaskSlotSupplier: fixed,
    nexusTaskSlotSupplier: fixed,
  };
}
