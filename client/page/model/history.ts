import { deletedBranch } from '../../../core/journal/facts/deleted-branch.ts';
import { metricChange, sideBySideRatio } from '../../../core/journal/facts/metric.ts';
import { verdictOf } from '../../../core/journal/facts/progress.ts';
import { checksMs, timeByRole } from '../../../core/journal/facts/spending.ts';
import type { IterationView, RunView, Wait } from '../../../core/journal/view.ts';
import { staysInTree } from '../../../core/loop/iteration-outcome.ts';
import { median } from '../../../core/loop/metric.ts';
import { oneLine } from '../../../core/text.ts';
import type { History, Parts, Row } from '../data.ts';

/** Rests and backoffs are routine, and would hide the waits that matter. */
const PACING: Wait['reason'][] = ['idle', 'backoff', 'rest'];

export const ROW_REASON_CHARS = 160;

export function historyOf(view: RunView, memory: Parts['memory']): History {
  const measured = view.baseline.metric ?? view.iterations.findLast(({ metric }) => metric)?.metric;
  const deletedAfter = deletedBranch(view)?.n ?? 0;
  const lost = lostRecords(view, deletedAfter, memory);
  const rows = view.iterations.map((iteration) => ({
    ...rowOf(iteration, measured?.id),
    ...(lost.has(iteration.n) && { record: null, fold: null }),
    deleted: iteration.n <= deletedAfter && staysInTree(iteration.outcome),
  }));
  const change = metricChange(view);
  return {
    rows,
    omitted: view.omitted,
    waits: view.waits.filter(
      ({ reason, after }) => !PACING.includes(reason) && after >= (view.iterations[0]?.n ?? 1) - 1,
    ),
    metric: change && view.metricGoal && { goal: view.metricGoal, ...change, percent: percentOf(view, change) },
  };
}

/** The iterations whose records went with a deleted branch. The new branch gives their ids to other records. */
function lostRecords({ iterations }: RunView, deletedAfter: number, memory: Parts['memory']): Set<number> {
  if (deletedAfter === 0) return new Set();
  const titles = new Map('records' in memory ? memory.records.map(({ id, title }) => [id, title]) : []);
  const lastWriter = new Map(iterations.map(({ n, record }) => [record?.id, n]));
  const lost = iterations.filter(
    ({ n, record }) =>
      n <= deletedAfter && record && (lastWriter.get(record.id) !== n || titles.get(record.id) !== record.title),
  );
  return new Set(lost.map(({ n }) => n));
}

/** If the evidence overruled the critic, the critic's reason would not explain the verdict. */
export function reasonOf(iteration: IterationView): string {
  const { critic, ruled } = iteration;
  if (iteration.revertedByUser) return 'You reverted it.';
  const found = ruled?.reasons.join(' ') ?? '';
  return (verdictOf(iteration) === critic?.verdict ? critic.reason || found : found || critic?.reason) ?? '';
}

function percentOf(view: RunView, { from, to }: { from: number; to: number }): number {
  const ratio = sideBySideRatio(view);
  return 100 * (ratio === null ? from && (to - from) / Math.abs(from) : ratio - 1);
}

/** Omits values of a replaced metric, which cannot share the current one's axis. */
function rowOf(iteration: IterationView, metricId: string | undefined): Omit<Row, 'deleted'> {
  const { n, startedAt, endedAt, outcome, did, critic, record, fold, metric } = iteration;
  return {
    n,
    startedAt,
    outcome,
    ended: endedAt !== null,
    verdict: verdictOf(iteration),
    did: oneLine(did, 200),
    reason: oneLine(reasonOf(iteration), ROW_REASON_CHARS),
    next: oneLine(critic?.doing ?? '', 120),
    ms: { ...timeByRole([iteration]), checks: checksMs([iteration]) },
    record: record?.id ?? null,
    fold,
    task: iteration.task,
    metric: metric && metric.id === metricId ? (median(metric.values) ?? null) : null,
  };
}
