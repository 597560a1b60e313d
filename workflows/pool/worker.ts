import {
  ActivityCancellationType,
  ActivityFailure,
  CancellationScope,
  proxyActivities,
  sleep,
  TimeoutFailure,
} from '@temporalio/workflow';
import type { LeaseSteps, PoolState } from '../../core/pool/lease.ts';
import { interruptibleSleep } from '../run/interruptible-sleep.ts';
import type { OpeningRun } from '../run/run.ts';

const cancellationType = ActivityCancellationType.TRY_CANCEL;

/** Waits in the pool's queue until a worker has the run, and has pushed its epoch. A stop throws `Stopping`. */
export async function acquireLease(run: OpeningRun, pool: PoolState): ReturnType<LeaseSteps['claimRun']> {
  const { claimRun } = proxyActivities<LeaseSteps>({
    summary: 'queued for a worker',
    startToCloseTimeout: '2 hours',
    heartbeatTimeout: '20 seconds',
    // Another worker may be able or allowed to clone it.
    retry: { initialInterval: '1 second', maximumInterval: '30 seconds' },
    cancellationType,
  });
  const scope = new CancellationScope();
  try {
    return await scope.run(() => Promise.race([claimRun(pool.request, run.placement.epoch), untilStopped(run)]));
  } finally {
    scope.cancel();
  }
}

/**
 * Resolves once the run's worker releases it or is gone. Missed heartbeats prove nothing, since the cluster may have
 * been down. So the worker is asked again, and is gone only if it stays silent for the whole timeout.
 */
export async function untilLost(run: OpeningRun, timeoutMs: number): Promise<false> {
  const { keepLease } = proxyActivities<LeaseSteps>({
    summary: `lease ${run.placement.epoch}`,
    taskQueue: run.placement.queue,
    scheduleToStartTimeout: timeoutMs,
    startToCloseTimeout: '365 days',
    heartbeatTimeout: Math.max(3000, timeoutMs / 3),
    retry: { maximumAttempts: 1 },
    cancellationType,
  });
  for (;;) {
    const askedAt = Date.now();
    try {
      await keepLease(run.ref);
      return false;
    } catch (error) {
      if (CancellationScope.current().consideredCancelled || !(error instanceof ActivityFailure)) throw error;
      const timeout = error.cause instanceof TimeoutFailure ? error.cause.timeoutType : null;
      if (!timeout) await sleep('1 second', { summary: 'the worker is restarting' });
      const unanswered = timeout === 'SCHEDULE_TO_START';
      // A late timeout means the cluster was unreachable, so this worker could not answer.
      if (unanswered && Date.now() - askedAt < 2 * timeoutMs) return false;
    }
  }
}

async function untilStopped(run: OpeningRun): Promise<never> {
  for (;;) await interruptibleSleep(run, null, 'queued until the deadline');
}
