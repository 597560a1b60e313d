import * as z from 'zod';
import type { CheckEntry } from '../journal/events.ts';
import type { Policy } from '../run/policy.ts';
import type { Finding } from './finding.ts';
import { median } from './metric.ts';

/** `id` is a criterion's, or a digest of a check's name and command. A timeout is inconclusive. */
export type CheckResult = Pick<CheckEntry, 'id' | 'kind' | 'status'>;

/** One run of the checks. A baseline measures the metric several times, to learn its noise. */
export interface Evidence {
  results: CheckResult[];
  metric: { id: string; values: number[] } | null;
}

/** What the checks have shown of the tree as it stands. */
export const checkStateSchema = z.object({
  /** Checks that are guarded: they have passed, and a change that breaks one is rejected. */
  green: z.array(z.string()).default([]),
  /** Criteria with a check, by whether it passes. */
  criteria: z.record(z.string(), z.boolean()).default({}),
  metric: z.object({ id: z.string(), best: z.number(), noise: z.number() }).nullable().default(null),
});
export type CheckState = z.infer<typeof checkStateSchema>;

export const EMPTY_CHECK_STATE: CheckState = { green: [], criteria: {}, metric: null };

/** A baseline replaces what was known: its failures are no actor's fault. */
export function withBaseline(proof: CheckState, evidence: Evidence): CheckState {
  const values = evidence.metric?.values ?? [];
  const best = median(values);
  const spread = Math.max(...values) - Math.min(...values);
  const unsure = (id: string): boolean => evidence.results.some((r) => r.id === id && r.status === 'timeout');
  return {
    green: [...proof.green.filter(unsure), ...passed(evidence)],
    criteria: criteriaAfter(proof, evidence),
    metric:
      evidence.metric && best !== undefined
        ? { id: evidence.metric.id, best, noise: best === 0 ? 0 : spread / Math.abs(best) }
        : proof.metric,
  };
}

/** The proof once a change has stayed in the tree. */
export function withEvidence(proof: CheckState, evidence: Evidence, policy: Policy): CheckState {
  const [value] = evidence.metric?.values ?? [];
  let { metric } = proof;
  if (evidence.metric && value !== undefined) {
    // A lucky reading within the noise must not become the best, or normal readings would count as worse.
    const isLuck = policy.metric?.margin === null && metricMove(proof, evidence, policy)?.direction === 'same';
    if (metric?.id !== evidence.metric.id) metric = { id: evidence.metric.id, best: value, noise: 0 };
    else if (gainOver(metric.best, value, policy) > 0 && !isLuck) metric = { ...metric, best: value };
  }
  return {
    green: [...new Set([...proof.green, ...passed(evidence)])],
    criteria: criteriaAfter(proof, evidence),
    metric,
  };
}

/** The passing checks, including the criteria's. These are rerun after one failure. */
export function passing({ green, criteria }: CheckState): string[] {
  return [...green, ...Object.keys(criteria).filter((id) => criteria[id])];
}

/** The findings that reject a change. */
export function objections(proof: CheckState, evidence: Evidence, policy: Policy): Finding[] {
  const findings: Finding[] = evidence.results
    .filter(({ id, status }) => status === 'failed' && proof.green.includes(id))
    .map(({ id }) => ({ kind: 'check_broken', check: id }));
  const move = metricMove(proof, evidence, policy);
  if (!move || move.direction === 'better') return findings;
  const { direction, ...figures } = move;
  if (direction === 'worse') return [...findings, { kind: 'metric_worse', ...figures }];
  return policy.metric?.require_gain ? [...findings, { kind: 'metric_flat', ...figures }] : findings;
}

interface MetricMove {
  direction: 'better' | 'same' | 'worse';
  value: number;
  best: number;
  margin: number;
}

/** How the metric compares with the best so far. Within the margin it is the same. */
export function metricMove({ metric }: CheckState, evidence: Evidence, policy: Policy): MetricMove | null {
  const [value] = evidence.metric?.values ?? [];
  if (!metric || value === undefined || metric.id !== evidence.metric?.id) return null;
  const margin = policy.metric?.margin ?? metric.noise;
  const gain = gainOver(metric.best, value, policy);
  // The factor keeps a difference of exactly the margin inside it, despite rounding.
  const within = Math.abs(gain) <= margin * Math.abs(metric.best) * (1 + 1e-9);
  return { direction: within ? 'same' : gain > 0 ? 'better' : 'worse', value, best: metric.best, margin };
}

function gainOver(best: number, value: number, policy: Policy): number {
  return policy.metric?.goal === 'min' ? best - value : value - best;
}

function passed({ results }: Evidence): string[] {
  return results.filter(({ kind, status }) => kind !== 'criterion' && status === 'passed').map(({ id }) => id);
}

function criteriaAfter(proof: CheckState, { results }: Evidence): CheckState['criteria'] {
  const checked = results.filter(({ kind }) => kind === 'criterion');
  return Object.fromEntries(
    checked.map(({ id, status }) => [id, status === 'timeout' ? (proof.criteria[id] ?? false) : status === 'passed']),
  );
}
