import type { Charter } from '../charter/charter.ts';
import { backoffDelay } from '../limits/backoff.ts';
import type { Policy } from '../run/policy.ts';
import type { RunState } from '../run/state.ts';
import { withEvidence } from './check-state.ts';
import { forcesReject, found, isInDoubt } from './finding.ts';
import type { IterationOutcome } from './iteration-outcome.ts';
import { staysInTree } from './iteration-outcome.ts';
import { type LoopState, withHash } from './loop-state.ts';
import { afterReleasedRuling } from './released-evidence.ts';
import type { IterationFacts, Ruling } from './ruling.ts';

/** An iteration, once it is ruled on and recorded. */
export interface FinishedIteration extends IterationFacts {
  iteration: number;
  ruling: Ruling;
  outcome: IterationOutcome;
  frontierMoved: boolean;
}

/** The loop state after an iteration. */
export function advanceLoop(loop: LoopState, finished: FinishedIteration, policy: Policy): LoopState {
  const { change, evidence, ruling, outcome, frontierMoved } = finished;
  const improved = staysInTree(outcome) && evidence?.metric?.direction === 'better';
  const stalled = finished.forJob ? 0 : 1;
  return {
    ...applyRuling(loop, finished, policy),
    noProduct: staysInTree(outcome) && change.product ? 0 : loop.noProduct + stalled,
    noFrontier: frontierMoved || improved ? 0 : loop.noFrontier + stalled,
    // Rejected merges have a bound of their own.
    rejects: change.merge ? loop.rejects : rejectsAfter(loop, ruling),
  };
}

/** Streaks reset while steering is undelivered, so that the run does not stop before an actor sees it. */
export function streaksAfter(state: RunState, { verdict }: Ruling): Pick<RunState, 'doneStreak' | 'stuckStreak'> {
  if (state.redirected) return { doneStreak: 0, stuckStreak: 0 };
  return {
    doneStreak: verdict === 'done_accepted' ? state.doneStreak + 1 : 0,
    stuckStreak: verdict === 'stuck' ? state.stuckStreak + 1 : 0,
  };
}

/** A pause between iterations. */
export interface Delay {
  ms: number;
  reason: 'idle' | 'backoff';
}

/** `loop` is the state after the iteration. */
export function delayAfter(
  loop: LoopState,
  finished: FinishedIteration,
  exhaustion: Charter['exhaustion'],
  policy: Policy,
): Delay {
  const { verdict } = finished.ruling;
  if (verdict === 'done_accepted' && exhaustion === 'report_done') return { ms: policy.idleInterval, reason: 'idle' };
  if (finished.forJob) return { ms: 0, reason: 'backoff' };
  const least = verdict === 'stuck' || finished.outcome === 'failed' ? 1 : 0;
  return { ms: backoffDelay(policy.limits.backoff, Math.max(loop.noProduct - 1, least)), reason: 'backoff' };
}

/** Updates what the loop knows about the tree from a ruling. */
function applyRuling(loop: LoopState, finished: FinishedIteration, policy: Policy): LoopState {
  const { iteration, change, evidence, ruling, outcome } = finished;
  const { verdict, action, findings } = ruling;
  const reverted = action === 'revert' && outcome !== 'held';
  const isUnsound = verdict === 'reject' && action === 'hold' && findings.some(forcesReject);
  const next = {
    ...loop,
    proof: evidence && !reverted && !isInDoubt(findings) ? withEvidence(loop.proof, evidence) : loop.proof,
    // What is known may have come from the held work that is now gone.
    checksKey: reverted && ruling.withHeld ? null : loop.checksKey,
    unsound: change.changed ? isUnsound : loop.unsound,
    trees: withHash(loop.trees, outcome === 'reverted' ? null : change.productTree, iteration),
    rejectedPatches: withHash(loop.rejectedPatches, verdict === 'reject' ? change.patchId : null, iteration),
  };
  return afterReleasedRuling(next, { evidence, findings, reverted: outcome === 'reverted' }, policy);
}

/** Work that is held in doubt neither adds to a run of rejects nor ends it. */
function rejectsAfter({ rejects }: LoopState, { verdict, findings }: Ruling): number {
  if (verdict === 'reject') return found(findings, 'shelved') ? 0 : rejects + 1;
  return isInDoubt(findings) ? rejects : 0;
}
