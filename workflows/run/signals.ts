import {
  type CancellationScope,
  condition,
  defineSignal,
  setDefaultSignalHandler,
  setHandler,
} from '@temporalio/workflow';
import { isMap } from '../../core/is-map.ts';
import { latestMessages } from '../../core/pool/lease.ts';
import { batchOf, CONTROL_SIGNAL } from '../../core/run/control.ts';
import { policySchema } from '../../core/run/policy.ts';
import { afterControl } from '../../core/run/state.ts';
import { type OpeningRun, type Run, reasonToStop, update } from './run.ts';
import { runStep } from './run-step.ts';

/** Takes control messages into the run's state. `stop --now` cancels `work`. */
export function listen(run: OpeningRun, work: CancellationScope): void {
  setHandler(defineSignal<[unknown]>(CONTROL_SIGNAL), (payload) => {
    update(run, afterControl(run.state, payload, Date.now()) ?? {});
    if (isMap(payload) && payload.kind === 'wake') run.wakes++;
    if (run.state.stop === 'now') work.cancel();
  });
  // The SDK would buffer other signals until a handler was registered.
  setDefaultSignalHandler(() => {});
}

/** Forwards messages to the host as they arrive, in the background. */
export async function deliverForever(run: Run): Promise<never> {
  for (;;) {
    await condition(() => run.state.inbox.length > 0);
    await deliverInbox(run, runStep);
  }
}

/** A message leaves the inbox only once the host has it. */
export async function deliverInbox(run: OpeningRun, send: typeof runStep): Promise<void> {
  while (run.state.inbox.length > 0) {
    // Batched, so that a flood of forged messages adds little history and barely delays the owner's.
    const batch = batchOf(run.state.inbox);
    const kinds = [...new Set(batch.map(({ kind }) => kind))].join(', ');
    const { policy, accepted } = await send(run, 'deliver', batch, `deliver ${kinds}`);
    update(run, { inbox: run.state.inbox.filter((message) => !batch.includes(message)) });
    if (run.pool)
      run.pool.said = latestMessages([...run.pool.said, ...batch.filter(({ id }) => accepted.includes(id))]);
    run.policy = policySchema.parse(policy);
    run.unpublished = true;
    if (accepted.length > 0) run.news++;
    if (batch.some((message) => 'text' in message && accepted.includes(message.id))) update(run, { redirected: true });
  }
}

/** Why `deliverForever` has ended, once it has. */
export interface Delivery {
  failure: Error | null;
}

/** Waits until the host has the messages that have come so far. Later ones cannot hold the run up. */
export function delivered(run: OpeningRun, delivery: Delivery): Promise<void> {
  const last = run.state.inbox.at(-1);
  return condition(
    () => !last || delivery.failure !== null || !run.state.inbox.includes(last) || reasonToStop(run) !== null,
  );
}
