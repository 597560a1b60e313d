import { type CancellationScope, condition, defineSignal, setHandler } from '@temporalio/workflow';
import { CONTROL_SIGNAL } from '../../core/run/control.ts';
import { afterControl } from '../../core/run/state.ts';
import { perform } from './perform.ts';
import { type OpeningRun, type Run, update } from './run.ts';

/** Takes control messages into the run's state. `stop --now` cancels `work`. */
export function listen(run: OpeningRun, work: CancellationScope): void {
  setHandler(defineSignal<[unknown]>(CONTROL_SIGNAL), (payload) => {
    update(run, afterControl(run.state, payload, Date.now()) ?? {});
    if (run.state.stop === 'now') work.cancel();
  });
}

/** Hands messages to the host as they come, beside whatever the run is doing. */
export async function deliverForever(run: Run): Promise<never> {
  for (;;) {
    await condition(() => run.state.inbox.length > 0);
    await deliverInbox(run, perform);
  }
}

/** A message leaves the inbox only once the host has it. */
export async function deliverInbox(run: OpeningRun, send: typeof perform): Promise<void> {
  for (let [message] = run.state.inbox; message; [message] = run.state.inbox) {
    const { policy, accepted } = await send(run, 'deliver', message, `deliver ${message.kind}`);
    update(run, { inbox: run.state.inbox.filter((other) => other !== message) });
    run.policy = policy;
    run.unpublished = true;
    if (accepted) run.news++;
  }
}
