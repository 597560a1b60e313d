import type { CheckEntry, MetricEntry } from '../../core/journal/events.ts';
import type { IterationView, RunView } from '../../core/journal/view.ts';
import { median } from '../../core/loop/metric.ts';
import { pendingOf } from '../../core/loop/pending.ts';
import { clipMiddle } from '../../core/text.ts';
import { BUDGET, paragraphs, quoted } from './prompt.ts';

const STATUS = { passed: 'passed', failed: 'FAILED', timeout: 'timed out' };

/** The latest results for the tree that iteration `n` began from. */
export function latestChecks(view: RunView, n: number): { checks: CheckEntry[]; metric: MetricEntry | null } {
  const { baseline, iterations } = view;
  const last = iterations.findLast((each) => each.n < n && each.checks.length > 0 && each.outcome !== 'reverted');
  // A baseline leaves out work that is held in doubt, so it does not describe the tree as it stands.
  return last && (last.n >= baseline.latest.n || pendingOf(view)) ? last : { ...baseline, ...baseline.latest };
}

export function latestChecksText(view: RunView, n: number): string {
  const { checks, metric } = latestChecks(view, n);
  return paragraphs(checksText(checks, view), metric && `The metric stands at ${median(metric.values)}.`);
}

/**
 * Leaves out a pass that is told elsewhere: a met criterion's, and the metric's, which means only that it printed a
 * number. Checks with the same output share one copy of it.
 */
export function checksText(checks: CheckEntry[], { criteria }: RunView): string {
  const met = new Set(criteria.filter((criterion) => criterion.met).map(({ id }) => id));
  const byOutput = new Map<string, string[]>();
  for (const { id, kind, name, status, output } of checks) {
    if (status === 'passed' && (kind === 'metric' || met.has(id))) continue;
    const result = kind === 'criterion' && status === 'failed' && !met.has(id) ? 'does not pass yet' : STATUS[status];
    byOutput.set(output, [...(byOutput.get(output) ?? []), `${name}: ${result}`]);
  }
  const share = Math.floor(BUDGET.checks / Math.max(1, [...byOutput.keys()].filter(Boolean).length));
  return paragraphs(
    ...[...byOutput].map(([output, lines]) =>
      paragraphs(lines.join('\n'), output && quoted(clipMiddle(output, share))),
    ),
  );
}

export function metricText({ metric }: IterationView, { baseline, metricGoal }: RunView): string | null {
  const start = median(baseline.metric?.values ?? []);
  if (!metric) return null;
  return `The metric is ${median(metric.values)}${start === undefined ? '' : `; it began at ${start}`}. ${metricGoal === 'min' ? 'Lower' : 'Higher'} is better.`;
}
