import { CancellationScope, upsertMemo } from '@temporalio/workflow';
import { faultBackoff } from '../../core/limits/backoff.ts';
import { clearedBoard } from '../../core/limits/board.ts';
import type { PoolState } from '../../core/pool/lease.ts';
import { interruptibleSleep } from '../run/interruptible-sleep.ts';
import { type OpeningRun, reasonToStop, update } from '../run/run.ts';
import { failureOf } from '../run/run-step.ts';
import { acquireLease, untilLost } from './worker.ts';

/** Leases the run to successive workers, until `serve` finishes with its lease intact or the run stops. */
export async function onLeases(
  run: OpeningRun,
  pool: PoolState,
  serve: (fresh: boolean) => Promise<void>,
): Promise<void> {
  for (let idleLeases = 0; !reasonToStop(run); idleLeases++) {
    const { worked } = run.state;
    const fresh = pool.timeoutMs === null;
    if (fresh) await lease(run, pool);
    if (await underLease(run, pool, () => serve(fresh))) return;
    // Each lease costs a clone and a commit, so leases without progress back off.
    if (run.state.worked > worked) idleLeases = 0;
    if (idleLeases > 0)
      await interruptibleSleep(run, Date.now() + faultBackoff(idleLeases), 'the lease was lost again');
  }
}

/** Does `work` on the worker that has the run. `false` when none has it, or it is lost before the work is done. */
export async function underLease(run: OpeningRun, pool: PoolState, work: () => Promise<void>): Promise<boolean> {
  const { timeoutMs } = pool;
  if (timeoutMs === null) return false;
  const scope = new CancellationScope();
  try {
    if (await scope.run(() => Promise.race([work().then(() => true), untilLost(run, timeoutMs)]))) return true;
  } catch (error) {
    const gaveUp = failureOf(error, 'Halted') || failureOf(error, 'Refused');
    if (!gaveUp) throw error;
  } finally {
    scope.cancel();
  }
  pool.timeoutMs = null;
  upsertMemo({ epoch: null });
  return false;
}

async function lease(run: OpeningRun, pool: PoolState): Promise<void> {
  const { ref, placement, timeoutMs } = await acquireLease(run, pool);
  Object.assign(run, { ref, placement, unpublished: true });
  pool.timeoutMs = timeoutMs;
  // Workers read this to learn whether a run is still theirs.
  upsertMemo({ epoch: placement.epoch });
  const { inbox, paused } = run.state;
  const pause = paused ? [{ id: `pause-${placement.epoch}`, kind: 'pause' as const }] : [];
  // The blocks applied to another worker's logins.
  update(run, { board: clearedBoard(0), inbox: [...pool.said, ...inbox, ...pause] });
}
