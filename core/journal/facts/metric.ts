import { isInDoubt } from '../../loop/finding.ts';
import { staysInTree } from '../../loop/iteration-outcome.ts';
import { median, varies } from '../../loop/metric.ts';
import { formatPercent, formatValue } from '../../text.ts';
import type { MetricEntry } from '../events.ts';
import type { RunView } from '../view.ts';

/** The tree that a change's metric is compared with: the latest confirmed gain that stayed, or else the baseline. */
export function bestKept(view: RunView, id: string): MetricEntry['best'] {
  const { best } = view.baseline;
  const since = keptReadings(view, id).filter(({ n }) => n >= (best?.n ?? 0));
  const candidates = [best?.metric, ...since.map(({ metric }) => metric)];
  return candidates.findLast((metric) => metric?.id === id && metric.best)?.best ?? null;
}

/** Whether the readings of any one tree have differed. */
export function isNoisy({ baseline, iterations }: RunView, id: string): boolean {
  const entries = [baseline.metric, baseline.best?.metric, ...iterations.map(({ metric }) => metric)];
  return entries.some((metric) => metric?.id === id && (varies(metric.values) || varies(metric.control)));
}

/** The metric at its baseline, and in the latest work that stayed and moved it beyond the noise. */
export function metricChange(view: RunView): { from: number; to: number } | null {
  const from = median(firstReading(view)?.values ?? []);
  return from === undefined ? null : { from, to: median(moves(view).at(-1)?.values ?? []) ?? from };
}

/** `940 → 779, 17% lower (better)`. */
export function metricWords(view: RunView): string | null {
  const change = metricChange(view);
  if (!change) return null;
  const { from, to } = change;
  const ratio = sideBySideRatio(view);
  if (from === to && (ratio ?? 1) === 1) {
    const differs = keptReadings(view, firstReading(view)?.id).some(({ metric }) => median(metric.values) !== from);
    return `${formatValue(from)}, ${differs ? 'with no change beyond the noise' : 'as at the start'}`;
  }
  const plainSize = from === 0 ? null : formatPercent(Math.abs((to - from) / from));
  const size = ratio === null ? plainSize : formatPercent(Math.abs(ratio - 1));
  const isLower = ratio === null ? to < from : ratio < 1;
  const judgement = isLower === (view.metricGoal === 'min') ? 'better' : 'worse';
  const how = size === plainSize ? '' : ' when read side by side';
  return `${formatValue(from)} → ${formatValue(to)}, ${size ? `${size} ` : ''}${isLower ? 'lower' : 'higher'}${how} (${judgement})`;
}

/** The product of each gain over its own control. Unlike first and last readings, it leaves out the machine's drift. */
export function sideBySideRatio(view: RunView): number | null {
  const pairs = moves(view).map(({ values, control }) => [median(values) ?? 0, median(control) ?? 0] as const);
  if (pairs.length === 0 || pairs.flat().some((value) => value <= 0)) return null;
  return pairs.reduce((ratio, [value, control]) => (ratio * value) / control, 1);
}

/** A metric has no baseline when its command only began to work during the run. */
function firstReading({ baseline, iterations }: RunView): MetricEntry | null {
  return baseline.metric ?? iterations.find(({ metric, outcome }) => metric && staysInTree(outcome))?.metric ?? null;
}

/** A reading that has no comparison and is no best was written by 0.1.0, and is taken as it stands. */
function moves(view: RunView): MetricEntry[] {
  return keptReadings(view, firstReading(view)?.id)
    .map(({ metric }) => metric)
    .filter(({ direction, best }) => (direction ? direction !== 'same' : !best));
}

/** Work that was held in doubt and then kept counts through the iteration that settled it. */
function keptReadings({ iterations }: RunView, id: string | undefined): { n: number; metric: MetricEntry }[] {
  return iterations.flatMap(({ n, metric, outcome, ruled }) => {
    const stays = staysInTree(outcome) || (ruled?.action === 'keep' && ruled.alongWith.length > 0);
    const counts = stays && ruled?.verdict !== 'reject' && !isInDoubt(ruled?.findings ?? []);
    return metric && metric.id === id && counts ? [{ n, metric }] : [];
  });
}
