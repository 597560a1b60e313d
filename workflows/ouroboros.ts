import { escalation, NO_ESCALATION } from '../core/loop/escalation.ts';
import { type LoopState, loopStateSchema } from '../core/loop/loop-state.ts';
import type { RunInput } from '../core/run/state.ts';
import type { StopReason } from '../core/run/stop.ts';
import type { Run } from './run/run.ts';
import { runLoop } from './run/run-loop.ts';
import { runStep } from './run/run-step.ts';
import { rest } from './run/wait.ts';
import { check, startIteration, upgraded } from './three-roles/evidence.ts';
import { reviewHeldWork } from './three-roles/held-work.ts';
import { advance, takeUpRedirection } from './three-roles/progress.ts';
import { confirmDone, watchPullRequest } from './three-roles/pull-request.ts';
import { act, askScribe, didNothing, judge } from './three-roles/roles.ts';

/** The three-role loop: an actor makes one change, a critic judges it, a scribe records it. */
export function ouroboros(input: RunInput<LoopState>): Promise<StopReason> {
  return runLoop(input, { stateSchema: loopStateSchema, open: reviewHeldWork, watch: watchPullRequest, iterate });
}

async function iterate(run: Run<LoopState>, iteration: number): Promise<void> {
  const wasDone = takeUpRedirection(run);
  const start = await startIteration(run, iteration);
  const { criteria, pending } = start;

  // When the charter wants no new work, changing nothing is not a stall.
  const atRest = wasDone && start.exhaustion !== 'creative';
  const turn = await act(run, iteration, atRest ? NO_ESCALATION : escalation(run.state.memory, run.policy));
  const change = turn?.change ?? (await runStep(run, 'commitWork', { iteration }, `commit #${iteration}`));

  const unresolved = change.merge?.resolved === false;
  const needsChecks = (change.changed || pending) && start.checksKey && !unresolved;
  const evidence = needsChecks ? upgraded(run, await check(run, iteration)) : null;
  const byRules = unresolved || didNothing(turn, change);
  const judged = await judge(run, iteration, { criteria, pending, change, evidence, forJob: turn?.forJob }, byRules);

  const recorded = byRules ? null : await askScribe(run, iteration);
  const { frontierMoved } = recorded ?? (await runStep(run, 'record', { iteration }, `record #${iteration}`));

  const ruling = run.policy.ciWait === null ? judged.ruling : await confirmDone(run, iteration, judged.ruling);
  const pause = advance(run, { ...judged, ruling, iteration, frontierMoved }, start);
  if (pause) await rest(run, pause.ms, pause.reason);
}
