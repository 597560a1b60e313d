import { CancellationScope, condition, continueAsNew, isCancellation, sleep, workflowInfo } from '@temporalio/workflow';
import { observeAll } from '../../core/limits/observe.ts';
import { initialState, type RunInput } from '../../core/run/state.ts';
import type { StopReason } from '../../core/run/stop.ts';
import { deliverForever, deliverInbox, listen } from './courier.ts';
import { FAULT_BACKOFF, failureOf, perform, performOnce } from './perform.ts';
import { publishForever, show } from './publish.ts';
import { type OpeningRun, type Run, reasonToStop, Stopping, update } from './run.ts';
import { holdWhilePaused } from './wait.ts';

/** What makes one kind of loop differ from another. */
export interface Flow<Memory> {
  memory: Memory;
  /** Runs once for each launch, before its first iteration. */
  open?(run: Run<Memory>): Promise<void>;
  /** Runs iteration `n`, calls `finishIteration`, and rests if it should. */
  iterate(run: Run<Memory>, n: number): Promise<void>;
}

/** A short history replays quickly after a crash. */
const EVENTS_PER_EXECUTION = 1000;

/** Iterates a flow until a stop condition holds. However that comes about, the launch is closed. */
export async function drive<Memory>(
  { ref, placement, carried }: RunInput<Memory>,
  flow: Flow<Memory>,
): Promise<StopReason> {
  const run: OpeningRun<Memory> = {
    ref,
    placement,
    state: initialState(flow.memory),
    ...carried,
    news: 0,
    unpublished: true,
  };
  const work = new CancellationScope();
  listen(run, work);
  try {
    await work.run(() => iterate(run, flow));
  } catch (error) {
    if (!(error instanceof Stopping || isCancellation(error))) throw error;
    // With no other reason, it was cancelled from Temporal's side.
    if (!reasonToStop(run)) update(run, { stop: 'now' });
  }
  const reason = reasonToStop(run);
  if (!reason && run.policy)
    return continueAsNew({ ref, placement: run.placement, carried: { state: run.state, policy: run.policy } });
  work.cancel();
  await CancellationScope.nonCancellable(() => close(run, reason ?? 'user'));
  return reason ?? 'user';
}

export function finishIteration(run: Run, n: number): void {
  update(run, { iteration: n, worked: run.state.worked + 1 });
  run.unpublished = true;
}

async function iterate<Memory>(opening: OpeningRun<Memory>, flow: Flow<Memory>): Promise<void> {
  const fresh = !opening.policy;
  const run = Object.assign(opening, { policy: opening.policy ?? (await open(opening)) });
  // These two end only when the run does, and the loop below meets whatever ended them.
  for (const chore of [deliverForever, publishForever]) chore(run).catch(() => {});

  if (fresh) await flow.open?.(run);
  while (!reasonToStop(run) && !historyIsLong()) {
    await condition(() => run.state.inbox.length === 0 || reasonToStop(run) !== null);
    await holdWhilePaused(run);
    if (!reasonToStop(run)) await flow.iterate(run, run.state.iteration + 1);
  }
}

async function open(run: OpeningRun): Promise<Run['policy']> {
  const { policy, iteration, observations } = await perform(run, 'openLaunch', {}, 'open the launch');
  update(run, { iteration, board: observeAll(run.state.board, observations, policy.limits) });
  return policy;
}

/** If it cannot be closed from here, the host closes it once it sees that the workflow has ended. */
async function close(run: OpeningRun, reason: StopReason): Promise<void> {
  for (const backoff of FAULT_BACKOFF.slice(0, 3)) {
    try {
      await deliverInbox(run, performOnce);
      return show(await performOnce(run, 'closeLaunch', { reason }, `stop: ${reason}`));
    } catch (error) {
      if (!failureOf(error, 'Fault')) throw error;
      await sleep(backoff, { summary: 'stopping failed; trying again' });
    }
  }
}

function historyIsLong(): boolean {
  const { historyLength, continueAsNewSuggested } = workflowInfo();
  return continueAsNewSuggested || historyLength > EVENTS_PER_EXECUTION;
}
