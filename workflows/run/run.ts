import type { PullRequestNews } from '../../core/forge/state.ts';
import type { PoolState } from '../../core/pool/lease.ts';
import type { Headline } from '../../core/run/memo.ts';
import type { Policy } from '../../core/run/policy.ts';
import type { Placement, RunRef, RunState } from '../../core/run/state.ts';
import { type StopReason, stopReason } from '../../core/run/stop.ts';

/** A run, as its workflow holds it. */
export interface Run<FlowState = unknown> extends OpeningRun<FlowState> {
  policy: Policy;
}

/** A run whose policy may not be loaded yet. */
export interface OpeningRun<FlowState = unknown> {
  ref: RunRef;
  placement: Placement;
  pool?: PoolState;
  state: RunState<FlowState>;
  policy?: Policy;
  /** Counts the messages delivered, so that a wait can tell that something has changed. */
  news: number;
  /** Counts the host's `wake` messages, each of which says that a wait is overdue by its clock. */
  wakes: number;
  /** The run's status may have changed since it was published. */
  unpublished: boolean;
  /** The work has gone on since then, which a snapshot shows and a headline does not. */
  progressed: boolean;
  /** Only on the embedded server, where it is all that is published. */
  headline?: Headline;
  /** The latest from the host. Each execution asks afresh. */
  pullRequest?: PullRequestNews;
}

/** Unwinds an iteration that a stop condition has cut short. */
export class Stopping extends Error {}

export function update<FlowState>(run: OpeningRun<FlowState>, change: Partial<RunState<FlowState>>): void {
  run.state = { ...run.state, ...change };
}

export function reasonToStop(run: OpeningRun): StopReason | null {
  return stopReason(run.state, run.policy?.stops, Date.now());
}

/** A number that no earlier call of this launch had. */
export function nextCall(run: Run): number {
  update(run, { calls: run.state.calls + 1 });
  return run.state.calls;
}
