import type { Exhausted } from './call.ts';

/**
 * How a step fails, as Temporal's UI shows it.
 * - `Fallback` is retried: the next attempt takes the next free entry of the chain.
 * - `ChainExhausted`: no entry can work now.
 * - `Halted`: the user has stopped the run on its host, and the signal may not have arrived yet.
 * - `Refused`: the host does not serve this workflow.
 * - `Fault`: anything else. The workflow backs off and repeats the step.
 */
export type FailureType = 'Fallback' | 'ChainExhausted' | 'Halted' | 'Refused' | 'Fault';

/** Thrown by a step to tell the workflow something other than a fault. */
export class StepFailure extends Error {
  readonly type: FailureType;
  readonly report: Exhausted | null;

  constructor(type: FailureType, message: string, report: Exhausted | null = null) {
    super(message);
    this.type = type;
    this.report = report;
  }
}
