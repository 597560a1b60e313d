import type { Control, TextMessage } from '../run/control.ts';
import type { Placement, RunRef } from '../run/state.ts';
import type { PoolRequest } from './request.ts';

/** What a workflow knows of its pool, and carries across continue-as-new. */
export interface PoolState {
  request: PoolRequest;
  /** How long the run's worker may be silent. `null` while no worker has the run. */
  timeoutMs: number | null;
  /** The owner's latest messages, resent to a worker that takes over: the last one may not have pushed them. */
  said: TextMessage[];
}

/** The activities that only a pool's worker has. */
export interface LeaseSteps {
  /** `after` is the last epoch that the workflow knows of. */
  claimRun(request: PoolRequest, after: number): Promise<{ ref: RunRef; placement: Placement; timeoutMs: number }>;
  /** Heartbeats for as long as the worker has the lease. */
  keepLease(ref: RunRef): Promise<void>;
}

const STEERINGS_KEPT = 10;

export function latestMessages(messages: Control[]): TextMessage[] {
  const texts = [...new Map(messages.map((message) => [message.id, message])).values()].filter(
    (message) => 'text' in message,
  );
  const latest = (kind: TextMessage['kind'], count: number): TextMessage[] =>
    texts.filter((message) => message.kind === kind).slice(-count);
  return [...latest('charter', 1), ...latest('steer', STEERINGS_KEPT), ...latest('undo', STEERINGS_KEPT)];
}
