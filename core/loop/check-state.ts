import * as z from 'zod';
import type { CheckEntry, MetricEntry } from '../journal/events.ts';
import type { Policy } from '../run/policy.ts';
import type { Finding } from './finding.ts';
import { median } from './metric.ts';

/** `id` is a criterion's id, or a digest of a check's name and command. */
export type CheckResult = Pick<CheckEntry, 'id' | 'kind' | 'status'> & Partial<Pick<CheckEntry, 'control' | 'skipped'>>;

/** One run of the checks and the metric. */
export interface Evidence {
  results: CheckResult[];
  metric: (Pick<MetricEntry, 'id' | 'values'> & Partial<Pick<MetricEntry, 'control' | 'direction'>>) | null;
  /** What went wrong may come from work that was held before this change. Absent only in evidence from 0.1.0. */
  blamesHeld?: boolean;
}

/** What the checks have shown of the tree, leaving out work that is held in doubt. */
export const checkStateSchema = z.object({
  /** Checks that pass. While one fails both with and without a change, changes are held. */
  green: z.array(z.string()).default([]),
  /** Checks that passed, and then failed at a baseline. They hold nothing, but a passing control still blames a change. */
  lapsed: z.array(z.string()).default([]),
  /** Criteria with a check, by whether it passes. */
  criteria: z.record(z.string(), z.boolean()).default({}),
  /** Only for evidence from 0.1.0. */
  metric: z.object({ id: z.string(), best: z.number(), noise: z.number() }).nullable().default(null),
});
export type CheckState = z.infer<typeof checkStateSchema>;

export const EMPTY_CHECK_STATE: CheckState = { green: [], lapsed: [], criteria: {}, metric: null };

/** A baseline replaces what was known: its failures are no actor's fault. */
export function withBaseline(proof: CheckState, evidence: Evidence): CheckState {
  const failing = evidence.results.filter(({ status }) => status !== 'passed').map(({ id }) => id);
  const lapsed = guarded(proof).filter((id) => failing.includes(id));
  return { ...proof, green: passed(evidence), lapsed, criteria: criteriaIn(evidence) };
}

/** The state once a change has stayed in the tree. */
export function withEvidence(proof: CheckState, evidence: Evidence): CheckState {
  return { ...proof, green: [...new Set([...proof.green, ...passed(evidence)])], criteria: criteriaIn(evidence) };
}

/** The checks that get a control when they fail, and the criteria's checks that get a second run. */
export function everPassed(proof: CheckState): string[] {
  return [...guarded(proof), ...Object.keys(proof.criteria).filter((id) => proof.criteria[id])];
}

/** What the evidence holds against a change. */
export function objections(proof: CheckState, { results, metric }: Evidence, policy: Policy): Finding[] {
  const findings = results.flatMap((result) => checkFinding(proof, result) ?? []);
  const [value, best] = [median(metric?.values ?? []), median(metric?.control ?? [])];
  if (value === undefined || best === undefined) return findings;
  const figures = { value, best, margin: policy.metric?.margin ?? null };
  if (metric?.direction === 'worse') findings.push({ kind: 'metric_worse', ...figures });
  if (metric?.direction === 'same' && policy.metric?.require_gain) findings.push({ kind: 'metric_flat', ...figures });
  return findings;
}

function checkFinding(proof: CheckState, { id, kind, status, control }: CheckResult): Finding | null {
  if (kind === 'criterion' || status === 'passed') return null;
  if (control === 'passed') return { kind: 'check_broken', check: id };
  return control && proof.green.includes(id) ? { kind: 'inconclusive', check: id } : null;
}

function guarded({ green, lapsed }: CheckState): string[] {
  return [...new Set([...green, ...lapsed])];
}

function passed({ results }: Evidence): string[] {
  return results.filter(({ kind, status }) => kind !== 'criterion' && status === 'passed').map(({ id }) => id);
}

function criteriaIn({ results }: Evidence): CheckState['criteria'] {
  const checked = results.filter(({ kind }) => kind === 'criterion');
  return Object.fromEntries(checked.map(({ id, status }) => [id, status === 'passed']));
}
