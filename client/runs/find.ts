import { realpathSync } from 'node:fs';
import { sep } from 'node:path';
import { readView } from '../../activities/journal/read.ts';
import type { Launch } from '../../activities/run/launch.ts';
import { allRuns } from '../../activities/run/registry.ts';
import { UsageError } from '../../core/errors.ts';
import { type RunStatus, statusOf } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { hostState } from '../../worker/host/state.ts';

export interface RunNow {
  view: RunView;
  status: RunStatus;
}

/** A run that a command can look at. Looking never starts a host or resumes anything. */
export interface FoundRun {
  /** `null` for a run on another machine, of which only the published snapshot can be seen. */
  launch: Launch | null;
  /** The run as it stands. Cheap to call again and again. */
  read(): Promise<RunNow>;
}

/** The run of that name, preferring this checkout's; with no name, this checkout's live or latest run. */
export async function findRun(name: string | undefined): Promise<FoundRun> {
  const runs = allRuns();
  const named = runs.filter(({ run, runId }) => name === undefined || name === run || name === runId);
  const here = closestTo(realpathSync(process.cwd()), named).filter(isLaunched);
  const chosen = here.find(({ runId }) => !readView(runId)?.stopped) ?? here[0];
  if (chosen) return localRun(chosen);
  if (name === undefined) {
    throw new UsageError(
      'No run has been started here. Start one with "ouroboros run", or name one from "ouroboros list".',
    );
  }
  const [only, ...others] = named.filter(isLaunched);
  if (!only) throw new UsageError(`There is no run named "${name}". "ouroboros list" shows the runs.`);
  if (others.length === 0) return localRun(only);
  const choices = [only, ...others].map(({ runId, origin }) => `  ${runId}  in ${origin}`).join('\n');
  throw new UsageError(`Several checkouts have a run named "${name}". Name one by its id:\n${choices}`);
}

/** Every run, newest first. */
export async function listRuns(): Promise<FoundRun[]> {
  return allRuns().filter(isLaunched).map(localRun);
}

export function localRun(launch: Launch): FoundRun {
  const read = async (): Promise<RunNow> => {
    const view = readView(launch.runId);
    if (!view) throw new Error(`The journal of run "${launch.run}" is missing.`);
    return { view, status: statusOf(view, view.stopped !== null || hostState().running) };
  };
  return { launch, read };
}

function isLaunched({ runId }: Launch): boolean {
  return readView(runId) !== null;
}

/** The runs of the innermost checkout that holds the folder. */
function closestTo(folder: string, runs: Launch[]): Launch[] {
  const depth = ({ origin, dir }: Launch): number =>
    Math.max(
      0,
      ...[origin, dir].filter((root) => `${folder}${sep}`.startsWith(`${root}${sep}`)).map((root) => root.length),
    );
  const deepest = Math.max(1, ...runs.map(depth));
  return runs.filter((run) => depth(run) === deepest);
}
