import {
  ApplicationFailure,
  CancellationScope,
  isCancellation,
  makeContinueAsNewFunc,
  patched,
  sleep,
  workflowInfo,
} from '@temporalio/workflow';
import type * as z from 'zod';
import { faultBackoff } from '../../core/limits/backoff.ts';
import { observeAll } from '../../core/limits/observe.ts';
import { batchOf } from '../../core/run/control.ts';
import { compacted } from '../../core/run/memo.ts';
import { policySchema } from '../../core/run/policy.ts';
import { parseState, type RunInput, runRefSchema } from '../../core/run/state.ts';
import type { StopReason } from '../../core/run/stop.ts';
import { onLeases, underLease } from '../pool/leases.ts';
import { applyPublication, knownDigest, publishForever, publishStopped } from './publish.ts';
import { type OpeningRun, type Run, reasonToStop, Stopping, update } from './run.ts';
import { failureOf, runStep, runStepOnce } from './run-step.ts';
import type { Delivery } from './signals.ts';
import { delivered, deliverForever, deliverInbox, listen } from './signals.ts';
import { holdWhilePaused, waitForJobs } from './wait.ts';

/** What makes one kind of loop differ from another. */
export type Flow<FlowState> = FlowParts<FlowState> & (Iterating<FlowState> | Serving<FlowState>);

interface FlowParts<FlowState> {
  /** The flow's own part of the run state. Its defaults are the initial values. */
  stateSchema: z.core.$ZodType<FlowState>;
  /** Runs once for each launch, before its first iteration. */
  open?(run: Run<FlowState>): Promise<void>;
  /** Runs beside the iterations, in each execution. Nothing waits for it. */
  watch?(run: Run<FlowState>): Promise<never>;
}

interface Iterating<FlowState> {
  /** Runs iteration `n`, calls `finishIteration`, and rests if it should. */
  iterate(run: Run<FlowState>, n: number): Promise<void>;
}

interface Serving<FlowState> {
  /** In place of iterations, for a flow that pauses and stops in its own way. It returns to stop, or to continue as new. */
  serve(run: Run<FlowState>, isHistoryLong: () => boolean): Promise<void>;
}

/**
 * After a crash every run's history is replayed at once. A replay that outlasts its workflow task starts over, so on an
 * overloaded machine a long one never ends.
 */
const EVENTS_PER_EXECUTION = 200;
const EVENTS_PER_OLD_EXECUTION = 1000;

/** Iterates a flow until a stop condition holds. However that comes about, the launch is closed. */
export async function runLoop<FlowState>(input: RunInput<FlowState>, flow: Flow<FlowState>): Promise<StopReason> {
  if (!runRefSchema.safeParse(input?.ref).success || typeof input.placement?.queue !== 'string')
    throw ApplicationFailure.nonRetryable('This is not a launch. Start one with "ouroboros run".', 'Refused');
  const { ref, placement, pool, carried } = input;
  const run: OpeningRun<FlowState> = {
    ref,
    placement,
    pool,
    state: parseState(carried?.state, flow.stateSchema),
    policy: carried && policySchema.parse(carried.policy),
    news: 0,
    wakes: 0,
    unpublished: true,
    progressed: false,
  };
  const work = new CancellationScope();
  listen(run, work);
  try {
    const serve = (fresh: boolean): Promise<void> => iterate(run, flow, fresh);
    await work.run(() => (pool ? onLeases(run, pool, serve) : serve(!carried)));
  } catch (error) {
    if (!(error instanceof Stopping || isCancellation(error))) throw error;
    // With no other reason, it was cancelled from Temporal's side.
    if (!reasonToStop(run)) update(run, { stop: 'now' });
  }
  const reason = reasonToStop(run);
  // Otherwise the next execution would start with this one's initial memo.
  if (!reason && run.policy)
    return makeContinueAsNewFunc({ memo: compacted(workflowInfo().memo ?? {}) })({
      ref: run.ref,
      placement: run.placement,
      pool,
      carried: { state: run.state, policy: run.policy },
    });
  work.cancel();
  const ending = reason ?? 'user';
  await CancellationScope.nonCancellable(async () => {
    if (!pool) await close(run, ending);
    else if (!(await underLease(run, pool, () => close(run, ending)))) publishStopped(ending);
  });
  return ending;
}

export function finishIteration(run: Run, n: number): void {
  update(run, { iteration: n, worked: run.state.worked + 1 });
  run.progressed = true;
}

/** `fresh`: the host has yet to open the launch. */
async function iterate<FlowState>(
  opening: OpeningRun<FlowState>,
  flow: Flow<FlowState>,
  fresh: boolean,
): Promise<void> {
  const run = Object.assign(opening, { policy: (!fresh && opening.policy) || (await open(opening)) });
  // These end only by failing. A missing snapshot holds nothing up, but an undelivered message would, for ever.
  const delivery: Delivery = { failure: null };
  deliverForever(run).catch((error: Error) => Object.assign(delivery, { failure: error }));
  publishForever(run).catch(() => {});
  flow.watch?.(run).catch(() => {});

  if (fresh) await flow.open?.(run);
  if ('serve' in flow) return flow.serve(run, () => shouldContinueAsNew(run));
  while (!reasonToStop(run) && !shouldContinueAsNew(run)) {
    await delivered(run, delivery);
    if (delivery.failure && !reasonToStop(run)) throw delivery.failure;
    await holdWhilePaused(run);
    if (!reasonToStop(run)) await (run.state.awaitsJob ? waitForJobs(run) : flow.iterate(run, run.state.iteration + 1));
  }
}

async function open(run: OpeningRun): Promise<Run['policy']> {
  const { iteration, observations, ...opened } = await runStep(run, 'openLaunch', {}, 'open the launch');
  const policy = policySchema.parse(opened.policy);
  // The last worker may have pushed an iteration and died before reporting it.
  if (run.policy) update(run, { worked: run.state.worked + Math.max(0, iteration - run.state.iteration) });
  update(run, { iteration, board: observeAll(run.state.board, observations, policy.limits) });
  return policy;
}

/** If it cannot be closed from here, the host closes it once it sees that the workflow has ended. */
async function close(run: OpeningRun, reason: StopReason): Promise<void> {
  for (let tries = 1; tries <= 3; tries++) {
    try {
      await deliverInbox(run, runStepOnce);
      const input = { reason, known: knownDigest() };
      return applyPublication(run, await runStepOnce(run, 'closeLaunch', input, `stop: ${reason}`));
    } catch (error) {
      if (!failureOf(error, 'Fault')) throw error;
      await sleep(faultBackoff(tries), { summary: 'stopping failed; trying again' });
    }
  }
  publishStopped(reason);
}

/** The inbox is carried over, so it must fit in a payload. */
function shouldContinueAsNew({ state: { inbox } }: Run): boolean {
  const { historyLength, continueAsNewSuggested } = workflowInfo();
  if (batchOf(inbox).length < inbox.length) return false;
  if (continueAsNewSuggested || historyLength > EVENTS_PER_OLD_EXECUTION) return true;
  return historyLength > EVENTS_PER_EXECUTION && patched('short-histories');
}
