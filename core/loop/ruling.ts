import * as z from 'zod';
import type { Policy } from '../run/policy.ts';
import { type CheckState, type Evidence, objections, withEvidence } from './check-state.ts';
import { type Finding, findingSchema, forcesReject, found, idSchema, isInDoubt } from './finding.ts';
import type { LoopState } from './loop-state.ts';
import type { Pending } from './pending.ts';
import { type Verdict, verdictSchema } from './verdict.ts';

export interface CriterionState {
  id: string;
  met: boolean;
  /** It has a check, which must pass. */
  checked: boolean;
  /** A critic has found a defect that its check misses. */
  heldOpen: boolean;
}

/** What an iteration put in the tree. */
export interface Change {
  changed: boolean;
  /** It reaches outside the bookkeeping paths. */
  product: boolean;
  productTree: string;
  patchId: string | null;
  /** It is the resolution of a merge of the base, which is kept or taken back, and never held. */
  merge?: { resolved: boolean };
}

/** What is known of an iteration before the critic's turn. */
export interface IterationFacts {
  criteria: CriterionState[];
  pending: Pending | null;
  change: Change;
  evidence: Evidence | null;
  /** Its actor started a job, or the loop is to wait for one. Then to change nothing is no stall. */
  forJob?: boolean;
}

/** The deciding part of a critic's answer. `stand_in` is the rules critic replacing an unavailable agent. */
export interface Opinion {
  by: 'agent' | 'rules' | 'stand_in';
  verdict: Verdict;
  met: string[];
  unmet: string[];
}

export const rulingSchema = z.object({
  verdict: verdictSchema,
  findings: z.array(findingSchema),
  /** What becomes of the change. `keep` also passes any work that was held before. */
  action: z.enum(['keep', 'hold', 'revert']),
  /** A revert takes the work that was held before with it. */
  withHeld: z.boolean().default(false),
  /** The criteria that are met if the change stays, and if it is reverted. */
  met: z.array(idSchema),
  metIfReverted: z.array(idSchema),
  heldOpen: z.array(idSchema).default([]),
});
/** The critic's opinion, corrected by the evidence. */
export type Ruling = z.infer<typeof rulingSchema>;

const REJECTS_TO_SHELVE = 3;
const TURNS_TO_FIX = 2;

/** The loop's own findings, which the critic is given before it judges. */
export function assess(loop: LoopState, { change, evidence, pending }: IterationFacts, policy: Policy): Finding[] {
  const findings = evidence && (change.changed || pending) ? objections(loop.proof, evidence, policy) : [];
  if (change.merge) return change.merge.resolved ? findings.filter(forcesReject) : [{ kind: 'markers_left' }];
  const tree = change.product && loop.trees.find(({ hash }) => hash === change.productTree);
  const patch = loop.rejectedPatches.find(({ hash }) => hash === change.patchId);
  if (tree) findings.push({ kind: 'old_tree', iteration: tree.iteration });
  if (patch) findings.push({ kind: 'rejected_patch', iteration: patch.iteration });
  if (loop.unsound && !change.changed) findings.push({ kind: 'unmended' });
  if (pending?.turnsLeft) findings.push({ kind: 'fix_due', count: pending.turnsLeft - 1 });
  if (loop.rejects === REJECTS_TO_SHELVE - 1) findings.push({ kind: 'last_try', count: loop.rejects });
  return findings;
}

/** A check may depend on more than the tree, so one that is stale or was skipped runs before it refuses a "done". */
export function needsRecheck({ proof }: LoopState, { evidence }: IterationFacts, { verdict }: Opinion): boolean {
  if (verdict !== 'done_accepted') return false;
  if (!evidence) return Object.values(proof.criteria).includes(false);
  return evidence.results.some(({ kind, skipped }) => kind === 'criterion' && skipped);
}

export function rule(loop: LoopState, facts: IterationFacts, opinion: Opinion, policy: Policy): Ruling {
  const assessed = assess(loop, facts, policy).filter(({ kind }) => kind !== 'last_try' && kind !== 'fix_due');
  const { fate, withHeld, finding } = fateOf(facts, opinion, assessed);
  const findings = finding ? [...assessed, finding] : assessed;
  const proof = facts.evidence ? withEvidence(loop.proof, facts.evidence) : loop.proof;
  const heard = fate === 'pass' && !isInDoubt(findings) ? withoutFailing(opinion, proof) : null;

  const heldOpen = facts.criteria.filter((criterion) => isHeldOpen(criterion, heard)).map(({ id }) => id);
  const metIfReverted = metCriteria(facts.criteria, loop.proof, null);
  const metNow = metCriteria(facts.criteria, proof, heard);
  const met = isInDoubt(findings) ? metNow.filter((id) => metIfReverted.includes(id)) : metNow;
  const common = { findings, withHeld, met, metIfReverted, heldOpen };

  if (fate === 'reject') {
    if (facts.change.merge) return { ...common, verdict: 'reject', action: 'revert' };
    if (loop.rejects + 1 >= REJECTS_TO_SHELVE) findings.push({ kind: 'shelved', count: REJECTS_TO_SHELVE });
    return { ...common, verdict: 'reject', action: policy.revertOnReject ? 'revert' : 'hold' };
  }
  if (fate === 'revise') return { ...common, verdict: 'revise', action: 'hold' };

  const newlyHeld = facts.criteria.filter((each) => !each.heldOpen && heldOpen.includes(each.id)).map(({ id }) => id);
  if (newlyHeld.length > 0) findings.push({ kind: 'held_open', criteria: newlyHeld });
  const open = facts.criteria.map(({ id }) => id).filter((id) => !met.includes(id));
  const unproven = found(findings, 'unmended') || isInDoubt(findings);
  const action = opinion.by === 'stand_in' || unproven ? 'hold' : 'keep';
  // With no work in the tree to fix, a `revise` only names the next unit.
  if (opinion.verdict === 'revise') return { ...common, verdict: 'continue', action };
  if (opinion.verdict === 'stuck' && facts.forJob) return { ...common, verdict: 'continue', action };
  if (opinion.verdict !== 'done_accepted') return { ...common, verdict: opinion.verdict, action };
  if (open.length > 0 && !isInDoubt(findings)) findings.push({ kind: 'criteria_open', criteria: open });
  return { ...common, verdict: open.length > 0 || unproven ? 'done_rejected' : 'done_accepted', action };
}

interface Fate {
  fate: 'pass' | 'revise' | 'reject';
  withHeld: boolean;
  finding?: Finding;
}

function fateOf({ change, evidence, pending }: IterationFacts, opinion: Opinion, findings: Finding[]): Fate {
  const { verdict } = opinion;
  const forced = findings.some(forcesReject);
  if (change.merge) return fateOfMerge(opinion, forced);
  const blamesHeld = forced && evidence?.blamesHeld === true;
  if (!pending?.turnsLeft) {
    if (verdict === 'revise' && (change.changed || pending))
      return { fate: 'revise', withHeld: false, finding: { kind: 'revising', count: TURNS_TO_FIX } };
    return { fate: verdict === 'reject' || forced ? 'reject' : 'pass', withHeld: blamesHeld };
  }

  const attempted = change.changed || pending.attempted;
  const objects = ['revise', 'reject', 'stuck', 'looping'].includes(verdict);
  // A turn that no critic saw does not use up one of the turns.
  if (!forced && opinion.by === 'stand_in')
    return { fate: 'revise', withHeld: false, finding: { kind: 'revising', count: pending.turnsLeft } };
  if (!forced && attempted && !objects) return { fate: 'pass', withHeld: false };

  const count = pending.turnsLeft - 1;
  if (count === 0 || (verdict === 'reject' && !change.changed))
    return { fate: 'reject', withHeld: true, finding: { kind: 'unfixed' } };
  // A bad fix is reverted alone, and the work that it was for keeps its last turn.
  const isBadFix = verdict === 'reject' || (forced && !blamesHeld && verdict !== 'revise');
  return { fate: isBadFix ? 'reject' : 'revise', withHeld: false, finding: { kind: 'revising', count } };
}

function fateOfMerge({ by, verdict }: Opinion, forced: boolean): Fate {
  if (!forced && by === 'stand_in') return { fate: 'reject', withHeld: false, finding: { kind: 'merge_unreviewed' } };
  // Keeping the run's side of every conflict changes no file, which the rules critic calls stuck.
  const objects = verdict === 'reject' || verdict === 'revise' || (verdict === 'stuck' && by === 'agent');
  return { fate: forced || objects ? 'reject' : 'pass', withHeld: false };
}

/** Calling a criterion unmet while its check fails says nothing new, so it does not hold the criterion open. */
function withoutFailing(opinion: Opinion, { criteria }: CheckState): Opinion {
  return { ...opinion, unmet: opinion.unmet.filter((id) => criteria[id] !== false) };
}

/** It stays open until a critic finds it met. A run with no agent for a critic has only the check to go by. */
function isHeldOpen({ id, checked, heldOpen }: CriterionState, opinion: Opinion | null): boolean {
  if (!checked || !opinion) return checked && heldOpen;
  if (opinion.unmet.includes(id)) return true;
  return heldOpen && !opinion.met.includes(id) && opinion.verdict !== 'done_accepted' && opinion.by !== 'rules';
}

function metCriteria(criteria: CriterionState[], proof: CheckState, opinion: Opinion | null): string[] {
  return criteria
    .filter((criterion) => {
      const { id, met, checked } = criterion;
      if (checked) return proof.criteria[id] === true && !isHeldOpen(criterion, opinion);
      return !opinion?.unmet.includes(id) && (met || opinion?.met.includes(id));
    })
    .map(({ id }) => id);
}
