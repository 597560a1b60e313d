// 0.1.0 ran no controls, and kept the metric's best reading in the workflow. A history that it wrote must replay to
// the same verdicts and the same baselines, so its evidence is read by its rules. Nothing here applies to new evidence.

import type { Policy } from '../run/policy.ts';
import type { CheckResult, CheckState, Evidence } from './check-state.ts';
import { type Finding, found } from './finding.ts';
import type { LoopState } from './loop-state.ts';
import { type Direction, directionOf, median } from './metric.ts';

/** The evidence, with the controls and the comparison that 0.1.0 took for granted. */
export function upgradeEvidence(proof: CheckState, evidence: Evidence, policy: Policy): Evidence {
  if (!isReleased(evidence)) return evidence;
  const results = evidence.results.map((result): CheckResult => {
    const passedBefore = proof.green.includes(result.id) || proof.criteria[result.id] === true;
    if (!passedBefore) return result;
    return result.status === 'timeout' ? { ...result, status: 'passed' } : { ...result, control: 'passed' };
  });
  const { metric } = evidence;
  if (!metric || metric.id !== proof.metric?.id) return { results, metric };
  const direction = compare(proof.metric, metric.values[0] ?? 0, policy);
  return { results, metric: { ...metric, control: [proof.metric.best], direction } };
}

/** The best reading after a baseline. One of the same metric lowered it only when the tree no longer reached it. */
export function releasedBest(
  { proof, bestInDoubt }: LoopState,
  evidence: Evidence,
  isSameMetric: boolean,
  policy: Policy,
): CheckState['metric'] {
  if (!isReleased(evidence)) return null;
  const { id = '', values = [] } = evidence.metric ?? {};
  const best = median(values);
  if (best === undefined) return proof.metric;
  const outOfReach = bestInDoubt && proof.metric?.id === id && compare(proof.metric, best, policy) === 'worse';
  if (isSameMetric && proof.metric && !outOfReach) return proof.metric;
  return { id, best, noise: best === 0 ? 0 : (Math.max(...values) - Math.min(...values)) / Math.abs(best) };
}

/** Moves the best reading after a ruling, and asks for the baselines that 0.1.0 took then. */
export function afterReleasedRuling(
  loop: LoopState,
  { evidence, findings, reverted }: { evidence: Evidence | null; findings: Finding[]; reverted: boolean },
  policy: Policy,
): LoopState {
  if (!evidence || !isReleased(evidence)) return loop;
  if (reverted) {
    const bestInDoubt = found(findings, 'shelved') && found(findings, 'metric_worse');
    return { ...loop, bestInDoubt, checksKey: found(findings, 'check_broken') ? null : loop.checksKey };
  }
  const [value] = evidence.metric?.values ?? [];
  if (!evidence.metric || value === undefined || !policy.metric) return loop;
  const { proof } = loop;
  const { goal, margin } = policy.metric;
  if (proof.metric?.id !== evidence.metric.id) {
    const metric = { id: evidence.metric.id, best: value, noise: 0 };
    return { ...loop, proof: { ...proof, metric }, metricKey: margin === null ? null : loop.metricKey };
  }
  const isBest = directionOf(value, proof.metric.best, goal, margin === null ? proof.metric.noise : 0) === 'better';
  return isBest ? { ...loop, proof: { ...proof, metric: { ...proof.metric, best: value } } } : loop;
}

function isReleased(evidence: Evidence): boolean {
  return evidence.blamesHeld === undefined;
}

function compare({ best, noise }: NonNullable<CheckState['metric']>, value: number, { metric }: Policy): Direction {
  return directionOf(value, best, metric?.goal ?? 'max', metric?.margin ?? noise);
}
