import {
  ActivityCancellationType,
  ActivityFailure,
  ApplicationFailure,
  scheduleActivity,
  workflowInfo,
} from '@temporalio/workflow';
import { faultBackoff } from '../../core/limits/backoff.ts';
import type { FailureType } from '../../core/run/failure.ts';
import { heartbeatTimeoutOf, type StepInput, type StepName, type StepOutputs } from '../../core/steps.ts';
import { interruptibleSleep } from './interruptible-sleep.ts';
import { type OpeningRun, Stopping, update } from './run.ts';

/** Runs a step on the run's host. One that faults, for a full disk or a bug, is repeated until it works or the run stops. */
export async function runStep<Name extends StepName>(
  run: OpeningRun,
  name: Name,
  input: StepInput<Name>,
  summary: string,
): Promise<StepOutputs[Name]> {
  for (let faults = 1; ; faults++) {
    try {
      return await runStepOnce(run, name, input, summary);
    } catch (error) {
      // A pool's worker halts a run only when it gives up the lease.
      if (failureOf(error, 'Halted') && !run.pool) {
        update(run, { stop: 'now' });
        throw new Stopping();
      }
      if (!failureOf(error, 'Fault')) throw error;
      run.unpublished = true;
      await interruptibleSleep(run, Date.now() + faultBackoff(faults), `"${summary}" failed; trying again`);
    }
  }
}

export function runStepOnce<Name extends StepName>(
  run: OpeningRun,
  name: Name,
  input: StepInput<Name>,
  summary: string,
): Promise<StepOutputs[Name]> {
  const caller = { ...run.ref, execution: workflowInfo().firstExecutionRunId };
  return scheduleActivity(name, [caller, input], {
    summary,
    taskQueue: run.placement.queue,
    // The supervisor times a turn, in awake time. Temporal has only to notice a worker that is gone.
    startToCloseTimeout: '365 days',
    heartbeatTimeout: heartbeatTimeoutOf(name),
    retry: { initialInterval: '100 milliseconds', maximumInterval: '2 seconds' },
    cancellationType: ActivityCancellationType.TRY_CANCEL,
  });
}

/** The failure that a step threw, if it is of this type. */
export function failureOf(error: unknown, type: FailureType): ApplicationFailure | null {
  const cause = error instanceof ActivityFailure ? error.cause : null;
  return cause instanceof ApplicationFailure && cause.type === type ? cause : null;
}
