import { ITERATION_OUTCOMES, staysInTree } from '../../loop/iteration-outcome.ts';
import { median } from '../../loop/metric.ts';
import type { Verdict } from '../../loop/verdict.ts';
import { THREE_ROLES } from '../../run/flow.ts';
import { formatPercent, formatValue, plural } from '../../text.ts';
import type { IterationView, RunView } from '../view.ts';

/** Other flows have one agent: rounds, with no verdict, record or criteria. */
export function isThreeRoles({ flow }: Pick<RunView, 'flow'>): boolean {
  return flow === THREE_ROLES;
}

export function iterationWord(run: Pick<RunView, 'flow'>): string {
  return isThreeRoles(run) ? 'iteration' : 'round';
}

/** Oldest first. */
export function endedIterations(view: RunView): IterationView[] {
  return view.iterations.filter(({ endedAt }) => endedAt !== null);
}

/** The verdict that counted: the critic's, unless the evidence overruled it. */
export function verdictOf({ ruled, critic }: IterationView): Verdict | null {
  return ruled?.verdict ?? critic?.verdict ?? null;
}

/** The main reason for a ruling: the loop's first finding, or else the critic's reason. */
export function mainReason({ ruled, critic }: IterationView): string {
  return ruled?.reasons[0] ?? critic?.reason ?? '';
}

/** `5 iterations`, or `5 rounds`. Those that a snapshot leaves out are counted. */
export function iterationCount(view: RunView): string {
  return plural(view.omitted + endedIterations(view).length, iterationWord(view));
}

/** `5 iterations: 4 kept, 1 reverted`. */
export function iterationTally(view: RunView): string {
  const ended = endedIterations(view);
  const parts = ITERATION_OUTCOMES.flatMap((outcome) => {
    const count = ended.filter((iteration) => iteration.outcome === outcome).length;
    return count > 0 ? [`${count} ${outcome}`] : [];
  });
  if (parts.length === 0) return iterationCount(view);
  return `${iterationCount(view)}${view.omitted > 0 ? `; of the last ${ended.length}` : ''}: ${parts.join(', ')}`;
}

/** `2 of 4 criteria met`, or `null` for a run that has none. */
export function criteriaTally({ criteria }: RunView): string | null {
  if (criteria.length === 0) return null;
  return `${criteria.filter(({ met }) => met).length} of ${plural(criteria.length, 'criterion', 'criteria')} met`;
}

/** The metric at its baseline, and in the latest work that stayed. */
export function metricChange(view: RunView): { from: number; to: number } | null {
  const { metric } = view.baseline;
  const from = median(metric?.values ?? []);
  if (!metric || from === undefined) return null;
  const latest = view.iterations.findLast(
    (iteration) =>
      staysInTree(iteration.outcome) && iteration.metric?.id === metric.id && iteration.metric.values.length > 0,
  );
  return { from, to: latest?.metric?.values[0] ?? from };
}

/** `940 → 779, 17% lower (better)`. */
export function metricWords(view: RunView): string | null {
  const change = metricChange(view);
  if (!change) return null;
  const { from, to } = change;
  if (from === to) return `${formatValue(from)}, as at the start`;
  const size = from === 0 ? '' : `${formatPercent(Math.abs((to - from) / from))} `;
  const better = to < from === (view.metricGoal === 'min');
  return `${formatValue(from)} → ${formatValue(to)}, ${size}${to < from ? 'lower' : 'higher'} (${better ? 'better' : 'worse'})`;
}
