import type { CheckEntry } from '../../core/journal/events.ts';
import type { IterationView, RunView } from '../../core/journal/view.ts';
import { median } from '../../core/loop/metric.ts';
import { clipMiddle } from '../../core/text.ts';
import { BUDGET, paragraphs, quoted } from './prompt.ts';

/** The latest results for the tree that iteration `n` began from. */
export function latestChecksText({ baseline, iterations }: RunView, n: number): string {
  const last = iterations.findLast((each) => each.n < n && each.checks.length > 0 && each.outcome !== 'reverted');
  const { checks, metric } = last && last.n >= baseline.latest.n ? last : { ...baseline, ...baseline.latest };
  return paragraphs(checksText(checks), metric && `The metric stands at ${median(metric.values)}.`);
}

export function checksText(checks: CheckEntry[]): string {
  const share = Math.floor(BUDGET.checks / Math.max(1, checks.filter(({ output }) => output).length));
  const words = { passed: 'passed', failed: 'FAILED', timeout: 'timed out, which is inconclusive' };
  return paragraphs(
    ...checks.map(({ name, status, output }) =>
      paragraphs(`${name}: ${words[status]}`, output && quoted(clipMiddle(output, share))),
    ),
  );
}

export function metricText({ metric }: IterationView, { baseline, metricGoal }: RunView): string | null {
  const start = median(baseline.metric?.values ?? []);
  if (!metric) return null;
  return `The metric is ${metric.values[0]}${start === undefined ? '' : `; it began at ${start}`}. ${metricGoal === 'min' ? 'Lower' : 'Higher'} is better.`;
}
