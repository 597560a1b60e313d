import { alertVariables } from '../../activities/alerts/variables.ts';
import { planRun } from '../../activities/launch/plan-run.ts';
import { repairEarlierRun } from '../../activities/launch/repair-earlier-run.ts';
import { hasNothingToDo } from '../../activities/launch/task-list.ts';
import { ownEnvironment } from '../../activities/store/environment.ts';
import { UsageError } from '../../core/errors.ts';
import { pullRequestAdvice } from '../../core/journal/facts/pull-request.ts';
import { commandLine } from '../../core/shell.ts';
import { oneLine } from '../../core/text.ts';
import { startRun } from '../../worker/start-run.ts';
import { warnIfAlreadyMet } from '../launch/already-met.ts';
import { announce } from '../launch/announce.ts';
import { finishedBacklog, refuseEmptyList } from '../launch/backlog.ts';
import { examineWithServer } from '../launch/check-server.ts';
import type { PoolFlags } from '../launch/pool.ts';
import { requireCriteria, whyNotDone } from '../launch/require-done.ts';
import { follow } from '../logs/follow.ts';
import { type FoundRun, localRun } from '../runs/find.ts';
import { closeLostRuns } from '../runs/lost.ts';
import { statusJson } from '../status/json.ts';
import { complain, reserveStdoutForJson, say, sayJson, styled, warn } from '../terminal/output.ts';

export interface RunOptions extends PoolFlags {
  json?: boolean;
  requireDone?: boolean;
}

export async function run(goal: string | undefined, flags: RunOptions): Promise<void> {
  if (flags.requireDone && !flags.foreground)
    throw new UsageError('--require-done waits for the end of the run. Add --foreground.');
  if (flags.json) reserveStdoutForJson();
  const onPool = [flags.pool, flags.repo, flags.ref].some((flag) => flag !== undefined);
  const started = await (onPool ? runOnPool(goal, flags) : runHere(goal, flags));
  if (flags.foreground) await followToEnd(started, flags);
  if (flags.json) sayJson(await statusJson(started, await started.read(), Date.now()));
}

async function followToEnd(started: FoundRun, { requireDone }: RunOptions): Promise<void> {
  // A closed pipe ends this command early, which must not pass for done.
  if (requireDone) process.exitCode = 1;
  say('Ctrl-C stops following. "ouroboros stop" stops the run.\n');
  const view = await follow(started, {});
  const undone = requireDone ? whyNotDone(view) : null;
  process.exitCode = undone || view.stopped?.reason === 'lost' ? 1 : 0;
  const advice = pullRequestAdvice(view);
  if (advice) say(`\n${oneLine([...advice.sentences, advice.command ?? ''].join(' '), 600)}`);
  else if (view.omitted > 0 || view.iterations.some(({ outcome, work }) => outcome === 'kept' && work))
    say(`\nTo put the kept changes on a branch that is ready to merge: ${commandLine('ouroboros', 'land', view.run)}`);
  if (undone) complain(undone);
}

async function runHere(goal: string | undefined, flags: RunOptions): Promise<FoundRun> {
  const env = ownEnvironment();
  await closeLostRuns();
  await repairEarlierRun(process.cwd());
  const plan = planRun(await examineWithServer(process.cwd(), goal, flags, env), flags, env);
  if (flags.requireDone && !plan.list) requireCriteria(plan);
  for (const note of plan.notes) warn(note);
  refuseEmptyList(plan);
  const finished = hasNothingToDo(plan) && finishedBacklog(plan);
  if (finished) return finished;
  const launch = await startRun(plan, warn);
  announce(launch, plan.resolved);
  if (!flags.foreground && !launch.backlog) await warnIfAlreadyMet(launch);
  if (!flags.foreground) say('You can close this terminal. Check on it with "ouroboros status", "top" or "view".');
  return localRun(launch);
}

async function runOnPool(goal: string | undefined, flags: PoolFlags): Promise<FoundRun> {
  const started = await (await import('../launch/pool.ts')).startOnPool(goal, flags);
  const { view } = await started.read();
  say(styled('bold', `Queued "${view.run}"`), ` on the pool "${flags.pool}"`);
  say(`A worker will push ${view.branch} to ${view.repository} after every iteration.`);
  if (Object.keys(alertVariables(ownEnvironment(), process.cwd())).length > 0)
    warn("Alerts are set up here, but a pool's runs send none.");
  if (!flags.foreground) say(`Check on it from any machine: ${commandLine('ouroboros', 'status', view.run)}`);
  return started;
}
