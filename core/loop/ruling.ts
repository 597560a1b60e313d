import * as z from 'zod';
import { type Verdict, verdictSchema } from '../answers.ts';
import type { Policy } from '../run/policy.ts';
import { type Finding, findingSchema, forcesReject, idSchema } from './finding.ts';
import type { LoopState } from './loop-state.ts';
import { type Evidence, objections, type Proof, withEvidence } from './proof.ts';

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

/** All that is known of an iteration before the critic speaks. */
export interface Case {
  criteria: CriterionState[];
  change: Change;
  evidence: Evidence | null;
}

/** The part of a critic's answer that decides anything. A `stand_in` is the rules critic where an agent should be. */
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

/** What the loop can see for itself, which the critic is told before it judges. */
export function assess(memory: LoopState, { change, evidence }: Case, policy: Policy): Finding[] {
  const findings = evidence && change.changed ? objections(memory.proof, evidence, policy) : [];
  const tree = change.product && memory.trees.find(({ hash }) => hash === change.productTree);
  const patch = memory.rejectedPatches.find(({ hash }) => hash === change.patchId);
  if (tree) findings.push({ kind: 'old_tree', iteration: tree.iteration });
  if (patch) findings.push({ kind: 'rejected_patch', iteration: patch.iteration });
  if (memory.unsound && !change.changed) findings.push({ kind: 'unmended' });
  if (memory.rejects === REJECTS_TO_SHELVE - 1) findings.push({ kind: 'last_try', count: memory.rejects });
  return findings;
}

/** A check may depend on more than the tree, so a stale failure is run again before it refuses a "done". */
export function needsSecondLook({ proof }: LoopState, { evidence }: Case, { verdict }: Opinion): boolean {
  return verdict === 'done_accepted' && !evidence && Object.values(proof.criteria).includes(false);
}

export function rule(memory: LoopState, facts: Case, opinion: Opinion, policy: Policy): Ruling {
  const findings = assess(memory, facts, policy).filter(({ kind }) => kind !== 'last_try');
  const rejected = opinion.verdict === 'reject' || findings.some(forcesReject);
  const proof = facts.evidence ? withEvidence(memory.proof, facts.evidence, policy) : memory.proof;
  const met = metCriteria(facts.criteria, proof, rejected ? null : opinion);
  const metIfReverted = metCriteria(facts.criteria, memory.proof, null);

  if (rejected) {
    if (memory.rejects + 1 >= REJECTS_TO_SHELVE) findings.push({ kind: 'shelved', count: REJECTS_TO_SHELVE });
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

function metCriteria(criteria: CriterionState[], proof: Proof, opinion: Opinion | null): string[] {
  return criteria
    .filter(({ id, met, checked }) => {
      if (checked) return proof.criteria[id] ?? false;
      return !opinion?.unmet.includes(id) && (met || opinion?.met.includes(id));
    })
    .map(({ id }) => id);
}
