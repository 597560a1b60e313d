import { loginName } from '../../core/chain.ts';
import { decisionsOf } from '../../core/journal/facts/decisions.ts';
import { endedIterations, verdictOf } from '../../core/journal/facts/progress.ts';
import { iterationMs, spendingOf, timeWaited } from '../../core/journal/facts/spending.ts';
import { lastTurn } from '../../core/journal/select.ts';
import type { IterationView } from '../../core/journal/view.ts';
import { median } from '../../core/loop/metric.ts';
import { allowingLine } from '../../core/sandbox/describe.ts';
import type { FoundRun } from '../runs/find.ts';
import { statusJson } from '../status/json.ts';
import { isoMoment } from '../terminal/clock.ts';
import { readTaskRuns, withTaskTurns } from './task-runs.ts';

/** `report --json`. Scripts rely on these names: add to them, and change none. */
export async function reportJson(run: FoundRun, now: number): Promise<Record<string, unknown>> {
  const current = await run.read();
  const { view } = current;
  const runs = readTaskRuns(run, view);
  return {
    ...(await statusJson(run, current, now)),
    base: view.base,
    summary: view.summary,
    decisions: view.backlog
      ? runs.flatMap((each) => decisionsOf(each.view).map((decision) => ({ ...decision, task: each.task.id })))
      : decisionsOf(view),
    notices: view.notices.map(({ kind, n, text, restore, at }) => ({ kind, n, text, restore, at: isoMoment(at) })),
    refusals: view.refusals.map(({ entry, ...refusal }) => ({
      ...refusal,
      allow: allowingLine({ ...refusal, entry }, view.sandbox?.[refusal.kind] ?? []),
    })),
    steering: view.steering.map(({ at, text, n }) => ({ at: isoMoment(at), text, n })),
    undos: view.undos.map(({ at, n, reason, after, iterations, restore, problem }) => ({
      at: isoMoment(at),
      n,
      reason,
      state: after === null ? 'waiting' : problem ? 'refused' : 'done',
      iterations,
      restore,
      problem,
    })),
    spending: spendingOf(withTaskTurns(view, runs)).map(({ ms, ...row }) => ({ ...row, seconds: seconds(ms) })),
    waits: timeWaited(view, now).map(({ reason, ms }) => ({ reason, seconds: seconds(ms) })),
    omitted: view.omitted,
    iterations: endedIterations(view).map(iterationJson),
  };
}

function iterationJson(iteration: IterationView): Record<string, unknown> {
  const { n, outcome, did, critic, ruled, record, work, startedAt, turns } = iteration;
  const agent = lastTurn(iteration, 'actor')?.agent;
  return {
    n,
    verdict: verdictOf(iteration),
    outcome,
    harness: agent?.harness ?? null,
    login: agent ? loginName(agent) : null,
    did,
    doing: critic?.doing ?? '',
    seconds: seconds(iterationMs(iteration)),
    record: record?.id ?? null,
    folded: record?.folded ?? false,
    commit: work?.commit ?? null,
    model: agent?.model ?? null,
    effort: agent?.effort ?? null,
    startedAt: isoMoment(startedAt),
    outputTokens: turns.reduce((sum, { end }) => sum + (end?.outputTokens ?? 0), 0),
    judgedBy: critic?.by ?? null,
    reason: critic?.reason ?? '',
    findings: ruled?.reasons ?? [],
    restore: ruled?.restore ?? null,
    checks: iteration.checks.map(({ name, kind, status, control, flaky, skipped }) => ({
      name,
      kind,
      status,
      control,
      flaky,
      skipped,
    })),
    metric: median(iteration.metric?.values ?? []) ?? null,
    metricDirection: iteration.metric?.direction ?? null,
    alongWith: ruled?.alongWith ?? [],
    merge: iteration.merge && { name: iteration.merge.name, conflicts: iteration.merge.files },
    revertedByUser: iteration.revertedByUser,
    task: iteration.task ?? null,
  };
}

function seconds(ms: number): number {
  return Math.round(ms / 1000);
}
