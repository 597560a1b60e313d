import type { Charter } from '../charter/charter.ts';
import { backoffDelay } from '../limits/backoff.ts';
import type { Policy } from '../run/policy.ts';
import type { RunState } from '../run/state.ts';
import { metricMove, withEvidence } from './check-state.ts';
import { type Finding, forcesReject } from './finding.ts';
import type { IterationOutcome } from './iteration-outcome.ts';
import { staysInTree } from './iteration-outcome.ts';
import { type LoopState, withHash } from './loop-state.ts';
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
  const improved = staysInTree(outcome) && evidence && metricMove(loop.proof, evidence, policy)?.direction === 'better';
  return {
    ...applyRuling(loop, finished, policy),
    noProduct: staysInTree(outcome) && change.product ? 0 : loop.noProduct + 1,
    noFrontier: frontierMoved || improved ? 0 : loop.noFrontier + 1,
    rejects: ruling.verdict === 'reject' && !found(ruling, 'shelved') ? loop.rejects + 1 : 0,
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
  const least = verdict === 'stuck' || finished.outcome === 'failed' ? 1 : 0;
  return { ms: backoffDelay(policy.limits.backoff, Math.max(loop.noProduct - 1, least)), reason: 'backoff' };
}

/** Updates what the loop knows about the tree from a ruling. */
function applyRuling(loop: LoopState, finished: FinishedIteration, policy: Policy): LoopState {
  const { iteration, change, evidence, ruling, outcome } = finished;
  const reverted = outcome === 'reverted';
  const rejectedPatch = ruling.verdict === 'reject' ? change.patchId : null;
  // Take a new baseline: a check that also fails without the change must not reject every later one.
  const needsBaseline = reverted && found(ruling, 'check_broken');
  const proof = evidence && !reverted ? withEvidence(loop.proof, evidence, policy) : loop.proof;
  // If the baseline gave no number, the metric's noise is still unmeasured.
  const firstReading = proof.metric?.id !== loop.proof.metric?.id && policy.metric?.margin === null;
  return {
    ...loop,
    proof,
    checksKey: needsBaseline ? null : loop.checksKey,
    metricKey: firstReading ? null : loop.metricKey,
    bestInDoubt: reverted && found(ruling, 'shelved') && found(ruling, 'metric_worse'),
    unsound: change.changed ? ruling.action === 'hold' && ruling.findings.some(forcesReject) : loop.unsound,
    trees: withHash(loop.trees, reverted ? null : change.productTree, iteration),
    rejectedPatches: withHash(loop.rejectedPatches, rejectedPatch, iteration),
  };
}

function found({ findings }: Ruling, kind: Finding['kind']): boolean {
  return findings.some((finding) => finding.kind === kind);
}
