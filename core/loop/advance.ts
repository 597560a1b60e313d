import type { Charter } from '../charter/charter.ts';
import { rung } from '../limits/backoff.ts';
import type { Policy } from '../run/policy.ts';
import type { RunState } from '../run/state.ts';
import { type Finding, forcesReject } from './finding.ts';
import type { IterationOutcome } from './iteration-outcome.ts';
import { stays } from './iteration-outcome.ts';
import { type LoopState, sighted } from './loop-state.ts';
import { metricMove, withEvidence } from './proof.ts';
import type { Case, Ruling } from './ruling.ts';

/** An iteration, once it is ruled on and recorded. */
export interface Closed extends Case {
  iteration: number;
  ruling: Ruling;
  outcome: IterationOutcome;
  frontierMoved: boolean;
}

/** The memory after an iteration: what it taught, and the counters. */
export function advance(memory: LoopState, closed: Closed, policy: Policy): LoopState {
  const { change, evidence, ruling, outcome, frontierMoved } = closed;
  const improved = stays(outcome) && evidence && metricMove(memory.proof, evidence, policy)?.direction === 'better';
  return {
    ...learn(memory, closed, policy),
    noProduct: stays(outcome) && change.product ? 0 : memory.noProduct + 1,
    noFrontier: frontierMoved || improved ? 0 : memory.noFrontier + 1,
    rejects: ruling.verdict === 'reject' && !found(ruling, 'shelved') ? memory.rejects + 1 : 0,
  };
}

/** No streak ends a run whose owner has said something that no actor has heard yet. */
export function streaksAfter(state: RunState, { verdict }: Ruling): Pick<RunState, 'doneStreak' | 'stuckStreak'> {
  if (state.redirected) return { doneStreak: 0, stuckStreak: 0 };
  return {
    doneStreak: verdict === 'done_accepted' ? state.doneStreak + 1 : 0,
    stuckStreak: verdict === 'stuck' ? state.stuckStreak + 1 : 0,
  };
}

/** A pause between iterations. */
export interface Rest {
  ms: number;
  reason: 'idle' | 'backoff';
}

/** `memory` is the one after the iteration. */
export function restAfter(memory: LoopState, closed: Closed, exhaustion: Charter['exhaustion'], policy: Policy): Rest {
  const { verdict } = closed.ruling;
  if (verdict === 'done_accepted' && exhaustion === 'report_done') return { ms: policy.idleInterval, reason: 'idle' };
  const least = verdict === 'stuck' || closed.outcome === 'failed' ? 1 : 0;
  return { ms: rung(policy.limits.backoff, Math.max(memory.noProduct - 1, least)), reason: 'backoff' };
}

/** What the loop has learned from a ruling about the tree. */
function learn(memory: LoopState, closed: Closed, policy: Policy): LoopState {
  const { iteration, change, evidence, ruling, outcome } = closed;
  const reverted = outcome === 'reverted';
  const rejectedPatch = ruling.verdict === 'reject' ? change.patchId : null;
  // If the check is still red without the change, something else broke it, and it must not reject all that follows.
  const doubtful = reverted && found(ruling, 'check_broken');
  const proof = evidence && !reverted ? withEvidence(memory.proof, evidence, policy) : memory.proof;
  // A metric that gave no number at its baseline has had no noise measured.
  const firstReading = proof.metric?.id !== memory.proof.metric?.id && policy.metric?.margin === null;
  return {
    ...memory,
    proof,
    checksKey: doubtful ? null : memory.checksKey,
    metricKey: firstReading ? null : memory.metricKey,
    bestInDoubt: reverted && found(ruling, 'shelved') && found(ruling, 'metric_worse'),
    unsound: change.changed ? ruling.action === 'hold' && ruling.findings.some(forcesReject) : memory.unsound,
    trees: sighted(memory.trees, reverted ? null : change.productTree, iteration),
    rejectedPatches: sighted(memory.rejectedPatches, rejectedPatch, iteration),
  };
}

function found({ findings }: Ruling, kind: Finding['kind']): boolean {
  return findings.some((finding) => finding.kind === kind);
}
