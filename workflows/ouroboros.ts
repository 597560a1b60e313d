import { advanceLoop, delayAfter, streaksAfter } from '../core/loop/advance.ts';
import { checkStateSchema } from '../core/loop/check-state.ts';
import { escalation, NO_ESCALATION } from '../core/loop/escalation.ts';
import { type LoopState, loopStateSchema } from '../core/loop/loop-state.ts';
import type { RunInput } from '../core/run/state.ts';
import type { StopReason } from '../core/run/stop.ts';
import { type Run, update } from './run/run.ts';
import { finishIteration, runLoop } from './run/run-loop.ts';
import { runStep } from './run/run-step.ts';
import { rest } from './run/wait.ts';
import { check, startIteration, upgraded } from './three-roles/evidence.ts';
import { confirmDone, hasUnreadFeedback, watchPullRequest } from './three-roles/pull-request.ts';
import { act, askScribe, didNothing, judge } from './three-roles/roles.ts';

/** The three-role loop: an actor makes one change, a critic judges it, a scribe records it. */
export function ouroboros(input: RunInput<LoopState>): Promise<StopReason> {
  return runLoop(input, { stateSchema: loopStateSchema, open: reviewHeldWork, watch: watchPullRequest, iterate });
}

async function iterate(run: Run<LoopState>, iteration: number): Promise<void> {
  const { doneStreak, redirected } = run.state;
  if (redirected) update(run, { redirected: false, doneStreak: 0, stuckStreak: 0 });
  const start = await startIteration(run, iteration);
  // When the charter wants no new work, changing nothing is not a stall.
  const atRest = start.exhaustion !== 'creative' && doneStreak > 0;
  const turn = await act(run, iteration, atRest ? NO_ESCALATION : escalation(run.state.memory, run.policy));
  const change = await runStep(run, 'commitWork', { iteration }, `commit #${iteration}`);
  const { criteria, pending } = start;
  const unresolved = change.merge?.resolved === false;
  const needsChecks = (change.changed || pending) && start.checksKey && !unresolved;
  const evidence = needsChecks ? upgraded(run, await check(run, iteration)) : null;
  const byRules = unresolved || didNothing(turn, change);
  const forJob = turn?.forJob;
  const judged = await judge(run, iteration, { criteria, pending, change, evidence, forJob }, byRules);
  if (!byRules) await askScribe(run, iteration);
  const { frontierMoved } = await runStep(run, 'record', { iteration }, `record #${iteration}`);
  const ruling = run.policy.ciWait === null ? judged.ruling : await confirmDone(run, iteration, judged.ruling);

  const closed = { ...judged, ruling, iteration, frontierMoved };
  update(run, { memory: advanceLoop(run.state.memory, closed, run.policy), ...streaksAfter(run.state, ruling) });
  finishIteration(run, iteration);
  const pause = delayAfter(run.state.memory, closed, start.exhaustion, run.policy);
  if (!run.state.redirected && !hasUnreadFeedback(run)) await rest(run, pause.ms, pause.reason);
}

/** Work that a stop left unreviewed is judged before anything is built on it. */
async function reviewHeldWork(run: Run<LoopState>): Promise<void> {
  const held = await runStep(run, 'findHeldWork', {}, 'look for held work');
  if (!held) return;
  const { iteration, criteria, pending, change } = held;
  update(run, { memory: { ...run.state.memory, proof: checkStateSchema.parse(held.proof) } });
  const evidence = held.checksKey ? upgraded(run, await check(run, iteration)) : null;
  await judge(run, iteration, { criteria, pending, change, evidence });
  await runStep(run, 'record', { iteration }, `record the review of #${iteration}`);
}
