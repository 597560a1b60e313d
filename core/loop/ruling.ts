import * as z from 'zod';
import type { Policy } from '../run/policy.ts';
import { type CheckState, type Evidence, objections, withEvidence } from './check-state.ts';
import { type Finding, findingSchema, forcesReject, idSchema } from './finding.ts';
import type { LoopState } from './loop-state.ts';
import { type Verdict, verdictSchema } from './verdict.ts';

export interface CriterionState {
  id: string;
  met: boolean;
  /** It has a check, which alone decides it. */
  checked: boolean;
}

/** What an iteration put in the tree. */
export interface Change {
  changed: boolean;
  /** It reaches outside the bookkeeping paths. */
  product: boolean;
  productTree: string;
  patchId: string | null;
}

/** What is known of an iteration before the critic's turn. */
export interface IterationFacts {
  criteria: CriterionState[];
  change: Change;
  evidence: Evidence | null;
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
  /** The criteria that are met if the change stays, and if it is reverted. */
  met: z.array(idSchema),
  metIfReverted: z.array(idSchema),
});
/** The critic's opinion, corrected by the evidence. */
export type Ruling = z.infer<typeof rulingSchema>;

const REJECTS_TO_SHELVE = 3;

/** The loop's own findings, which the critic is given before it judges. */
export function assess(loop: LoopState, { change, evidence }: IterationFacts, policy: Policy): Finding[] {
  const findings = evidence && change.changed ? objections(loop.proof, evidence, policy) : [];
  const tree = change.product && loop.trees.find(({ hash }) => hash === change.productTree);
  const patch = loop.rejectedPatches.find(({ hash }) => hash === change.patchId);
  if (tree) findings.push({ kind: 'old_tree', iteration: tree.iteration });
  if (patch) findings.push({ kind: 'rejected_patch', iteration: patch.iteration });
  if (loop.unsound && !change.changed) findings.push({ kind: 'unmended' });
  if (loop.rejects === REJECTS_TO_SHELVE - 1) findings.push({ kind: 'last_try', count: loop.rejects });
  return findings;
}

/** A check may depend on more than the tree, so a stale failure is run again before it refuses a "done". */
export function needsRecheck({ proof }: LoopState, { evidence }: IterationFacts, { verdict }: Opinion): boolean {
  return verdict === 'done_accepted' && !evidence && Object.values(proof.criteria).includes(false);
}

export function rule(loop: LoopState, facts: IterationFacts, opinion: Opinion, policy: Policy): Ruling {
  const findings = assess(loop, facts, policy).filter(({ kind }) => kind !== 'last_try');
  const rejected = opinion.verdict === 'reject' || findings.some(forcesReject);
  const proof = facts.evidence ? withEvidence(loop.proof, facts.evidence, policy) : loop.proof;
  const met = metCriteria(facts.criteria, proof, rejected ? null : opinion);
  const metIfReverted = metCriteria(facts.criteria, loop.proof, null);

  if (rejected) {
    if (loop.rejects + 1 >= REJECTS_TO_SHELVE) findings.push({ kind: 'shelved', count: REJECTS_TO_SHELVE });
    return { verdict: 'reject', findings, action: policy.revertOnReject ? 'revert' : 'hold', met, metIfReverted };
  }
  const open = facts.criteria.map(({ id }) => id).filter((id) => !met.includes(id));
  const done = opinion.verdict === 'done_accepted';
  const unmended = findings.some(({ kind }) => kind === 'unmended');
  if (done && open.length > 0) findings.push({ kind: 'criteria_open', criteria: open });
  const falseDone = done && (open.length > 0 || unmended);
  const action = opinion.by === 'stand_in' || unmended ? 'hold' : 'keep';
  return { verdict: falseDone ? 'done_rejected' : opinion.verdict, findings, action, met, metIfReverted };
}

function metCriteria(criteria: CriterionState[], proof: CheckState, opinion: Opinion | null): string[] {
  return criteria
    .filter(({ id, met, checked }) => {
      if (checked) return proof.criteria[id] ?? false;
      return !opinion?.unmet.includes(id) && (met || opinion?.met.includes(id));
    })
    .map(({ id }) => id);
}
