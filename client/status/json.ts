import { loginName } from '../../core/chain.ts';
import { pullRequestJson } from '../../core/forge/state.ts';
import { metricChange } from '../../core/journal/facts/metric.ts';
import { needsOf } from '../../core/journal/facts/needs.ts';
import { happeningNow } from '../../core/journal/facts/now.ts';
import { elapsedMs } from '../../core/journal/facts/spending.ts';
import { taskJson } from '../../core/journal/facts/tasks.ts';
import { currentIteration, lastEndedNumber } from '../../core/journal/select.ts';
import { readBaseDistance } from '../runs/base.ts';
import type { FoundRun, RunNow } from '../runs/find.ts';
import { isoMoment } from '../terminal/clock.ts';
import { jobJson } from './jobs.ts';
import { temporalOf } from './live.ts';
import { activeBlocks } from './phrases.ts';

/** `status --json`. Scripts rely on these names: add to them, and change none. */
export async function statusJson(
  run: FoundRun,
  { view, status }: RunNow,
  now: number,
): Promise<Record<string, unknown>> {
  return {
    run: view.run,
    flow: view.flow,
    branch: view.branch,
    state: status,
    stage: view.stage?.name ?? null,
    iteration: currentIteration(view)?.n ?? lastEndedNumber(view),
    waitingUntil: isoMoment(view.waiting?.until),
    stopReason: view.stopped?.reason ?? null,
    outputTokens: view.outputTokens,
    blocked: activeBlocks(view, now).map(({ harness, account, reason, until, scope, model, retryAt, detail }) => ({
      harness,
      login: loginName({ harness, account }),
      reason,
      until: isoMoment(until),
      model: scope === 'model' ? model : null,
      retryAt: isoMoment(retryAt),
      detail,
    })),
    usage: view.usage.map(({ harness, account, window, fraction, resetsAt, share }) => ({
      harness,
      login: loginName({ harness, account }),
      window,
      fraction,
      resetsAt: isoMoment(resetsAt),
      share: Number(share.toFixed(4)),
    })),
    criteria: view.criteria.map(({ id, text, met, metIn, evidence, heldOpen }) => ({
      id,
      text,
      met,
      metIn,
      evidence,
      heldOpen,
    })),
    temporal: temporalOf(run, view),
    goal: view.goal,
    now: happeningNow(view, status, now),
    needs: needsOf(view, status, now),
    owner: view.owner,
    host: view.host,
    repository: view.repository,
    checkout: view.checkout,
    launchedAt: isoMoment(view.launchedAt),
    stoppedAt: isoMoment(view.stopped?.at),
    deadline: isoMoment(view.stops.deadline?.at),
    seconds: Math.round(elapsedMs(view, status, now) / 1000),
    asleepSeconds: Math.round(view.asleepMs / 1000),
    costUsd: view.costUsd,
    budget: view.stops.budget ?? null,
    metric: metricChange(view),
    baseBranch: await readBaseDistance(run, view),
    jobs: view.jobs.map(jobJson),
    sandbox: Boolean(view.sandbox),
    pullRequest: pullRequestJson(view.pullRequest),
    tasks: view.tasks.map(taskJson),
    taskCounts: view.backlog?.counts ?? null,
    taskOf: view.task ? { run: view.task.run, id: view.task.id } : null,
  };
}
