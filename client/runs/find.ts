import { realpathSync } from 'node:fs';
import { sep } from 'node:path';
import { withEndedJobs } from '../../activities/jobs/folder.ts';
import { readView } from '../../activities/store/journal.ts';
import type { Launch } from '../../activities/store/launch.ts';
import { allRuns, isLive } from '../../activities/store/runs.ts';
import type { TaskView } from '../../core/backlog/state.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import { type RunStatus, statusOf } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import type { Control } from '../../core/run/control.ts';
import { oneLine } from '../../core/text.ts';
import { serviceOf } from '../../worker/host/run-service.ts';
import { complain } from '../terminal/output.ts';
import type { Listed } from './remote.ts';

export interface RunNow {
  view: RunView;
  status: RunStatus;
}

/** A run that a command can read. Reading never starts a host or resumes anything. */
export interface FoundRun {
  /** `null` for a run on another machine, of which only the published snapshot can be seen. */
  launch: Launch | null;
  /** The run's current state. Cheap to poll. */
  read(): Promise<RunNow>;
  /** Signals a live run on another machine. */
  send?(message: Control): Promise<void>;
}

/** The run of that name, preferring this checkout's, then this home's, then the cluster's; with no name, this checkout's live or latest run. */
export async function findRun(name: string | undefined): Promise<FoundRun> {
  const runs = allRuns();
  const named = runsNamed(name, runs);
  const closest = closestOf(named);
  // A task's run is meant only when it is named, or from inside its worktree.
  const here = name === undefined && closest.some(({ task }) => !task) ? closest.filter(({ task }) => !task) : closest;
  const chosen = here.find(isLive) ?? here.find(isLaunched);
  if (chosen) return localRun(chosen);
  if (name === undefined) {
    throw new UsageError(
      'No run has been started here. Start one with "ouroboros run", or name one from "ouroboros list".',
    );
  }
  const unstarted = findTask(name);
  if (unstarted && !named.some(({ runId }) => runId === unstarted.task.runId)) {
    const { backlog, task } = unstarted;
    const why = task.state === 'done' ? 'is ticked as done' : 'has not started';
    throw new UsageError(
      `The task ${task.id} of "${backlog.run}" ${why}, so it has no run. Only "stop" and "steer" work on a task that waits.`,
    );
  }
  const local = named.filter(isLaunched).map((launch) => ({
    runId: launch.runId,
    where: `in ${launch.origin}`,
    open: !readView(launch.runId)?.stopped,
    found: localRun(launch),
  }));
  const elsewhere = local.some(({ open, runId }) => open || runId === name) ? [] : await remoteRuns(runs);
  const remote = elsewhere
    .filter(({ runId, memo }) => name === runId || name === memo.snapshot.run)
    .map(({ memo: { snapshot }, ...run }) => ({
      ...run,
      where: oneLine(`${snapshot.owner}'s, of ${snapshot.repository}`, 200),
    }));
  return chooseRun(name, [...local, ...remote]);
}

/**
 * A backlog's task by its id or its run's name, whether or not it has started. Another run of that name comes first,
 * unless only the task is this checkout's.
 */
export function findTask(name: string | undefined): { backlog: Launch; task: TaskView } | undefined {
  const runs = name === undefined ? [] : allRuns();
  const others = runsNamed(name, runs).filter(({ task }) => !task);
  if (closestOf(others).length > 0) return undefined;
  const found = runs.flatMap((backlog) => {
    const tasks = (backlog.backlog && readView(backlog.runId)?.tasks) ?? [];
    const task = tasks.find(({ id, runId }) => name === id || name === `${backlog.run}.${id}` || name === runId);
    return task ? [{ backlog, task }] : [];
  });
  const closest = closestOf(found.map(({ backlog }) => backlog));
  const chosen = closest.find(isLive) ?? closest[0];
  if (chosen) return found.find(({ backlog }) => backlog === chosen);
  return found.length === 1 && others.length === 0 ? found[0] : undefined;
}

/** This home's runs, newest first, then the cluster's. An unreachable cluster sets exit code 1. */
export async function listRuns(): Promise<FoundRun[]> {
  const runs = allRuns();
  const others = await remoteRuns(runs).catch((error) => {
    complain(`${messageOf(error)} Only this machine's runs are listed.`);
    process.exitCode = 1;
    return [];
  });
  return [...runs.filter(isLaunched).map(localRun), ...others.map(({ found }) => found)];
}

export function localRun(launch: Launch): FoundRun {
  const read = async (): Promise<RunNow> => {
    const journaled = readView(launch.runId);
    if (!journaled) throw new Error(`The journal of run "${launch.run}" is missing.`);
    const view = withEndedJobs(launch.runId, journaled);
    if (view.stopped && view.stopped.reason !== 'lost') return { view, status: 'stopped' };
    const { served, outage } = serviceOf(launch);
    return { view: outage ? { ...view, outage } : view, status: statusOf(view, served) };
  };
  return { launch, read };
}

/** Temporal is loaded only here, so that reading a local run stays fast. */
async function remoteRuns(own: Launch[]): Promise<Listed[]> {
  const access = (await import('../../worker/cluster/access.ts')).configuredCluster();
  const listed = access ? await (await import('./remote.ts')).listRemoteRuns(access) : [];
  return listed.filter(({ runId }) => !own.some((launch) => launch.runId === runId));
}

/** A task's run also goes by the task's id, when no run has that name or only another checkout's does. */
function runsNamed(name: string | undefined, runs: Launch[]): Launch[] {
  const named = runs.filter(({ run, runId }) => name === undefined || name === run || name === runId);
  const tasks = runs.filter(({ task }) => task?.id === name);
  return named.length === 0 || (closestOf(named).length === 0 && closestOf(tasks).length > 0) ? tasks : named;
}

/** Of several runs with one name, picks the only live one. */
function chooseRun(name: string, all: (Omit<Listed, 'memo'> & { where: string })[]): FoundRun {
  const live = all.filter(({ open }) => open);
  const [only, ...others] = live.length > 0 ? live : all;
  if (!only) throw new UsageError(`There is no run named "${name}". "ouroboros list" shows the runs.`);
  if (others.length === 0) return only.found;
  const choices = all.map(({ runId, where }) => `  ${runId}  ${where}`).join('\n');
  throw new UsageError(`Several checkouts have a run named "${name}". Name one by its id:\n${choices}`);
}

function isLaunched({ runId }: Launch): boolean {
  return readView(runId) !== null;
}

/** The runs of the innermost checkout that holds the current folder. */
function closestOf(runs: Launch[]): Launch[] {
  const folder = realpathSync(process.cwd());
  const depth = ({ origin, dir }: Launch): number =>
    Math.max(
      0,
      ...[origin, dir].filter((root) => `${folder}${sep}`.startsWith(`${root}${sep}`)).map((root) => root.length),
    );
  const deepest = Math.max(1, ...runs.map(depth));
  return runs.filter((run) => depth(run) === deepest);
}
