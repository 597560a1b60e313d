import { metricChange, verdictOf } from '../../../core/journal/facts/progress.ts';
import { checksMs, timeByRole } from '../../../core/journal/facts/spending.ts';
import type { IterationView, RunView, Wait } from '../../../core/journal/view.ts';
import { oneLine } from '../../../core/text.ts';
import type { History, Row } from '../data.ts';

/** Rests and backoffs are routine, and would hide the waits that matter. */
const PACING: Wait['reason'][] = ['idle', 'backoff', 'rest'];

export function historyOf(view: RunView): History {
  const measured = view.baseline.metric ?? view.iterations.findLast(({ metric }) => metric)?.metric;
  const rows = view.iterations.map((iteration) => rowOf(iteration, measured?.id));
  const change = metricChange(view) ?? changeOver(rows);
  return {
    rows,
    omitted: view.omitted,
    waits: view.waits.filter(
      ({ reason, after }) => !PACING.includes(reason) && after >= (view.iterations[0]?.n ?? 1) - 1,
    ),
    metric: change && view.metricGoal && { goal: view.metricGoal, ...change },
  };
}

/** If the evidence overruled the critic, the critic's reason would not explain the verdict. */
export function reasonOf(iteration: IterationView): string {
  const { critic, ruled } = iteration;
  const found = ruled?.reasons.join(' ') ?? '';
  return (verdictOf(iteration) === critic?.verdict ? critic.reason || found : found || critic?.reason) ?? '';
}

/** A metric has no baseline when its command only began to work during the run. */
function changeOver(rows: Row[]): { from: number; to: number } | null {
  const values = rows.flatMap(({ outcome, metric }) => (outcome === 'reverted' ? [] : (metric ?? [])));
  const [from] = values;
  return from === undefined ? null : { from, to: values.at(-1) ?? from };
}

/** Omits values of a replaced metric, which cannot share the current one's axis. */
function rowOf(iteration: IterationView, metricId: string | undefined): Row {
  const { n, startedAt, endedAt, outcome, did, critic, record, fold, metric } = iteration;
  return {
    n,
    startedAt,
    outcome,
    ended: endedAt !== null,
    verdict: verdictOf(iteration),
    did: oneLine(did, 200),
    reason: oneLine(reasonOf(iteration), 160),
    next: oneLine(critic?.doing ?? '', 120),
    ms: { ...timeByRole([iteration]), checks: checksMs([iteration]) },
    record: record?.id ?? null,
    fold,
    metric: metric && metric.id === metricId ? (metric.values[0] ?? null) : null,
  };
}
