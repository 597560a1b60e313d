import { existsSync } from 'node:fs';
import { checkBranch, findRoot, inspectRepository } from '../../activities/git/repository.ts';
import type { Environment } from '../../activities/harness/adapter.ts';
import { readView } from '../../activities/journal/read.ts';
import { type Cast, proberFor, resolveCast } from '../../activities/run/chains.ts';
import { worktreePath } from '../../activities/run/checkout.ts';
import type { Launch } from '../../activities/run/launch.ts';
import { allRuns, liveRuns, runIdOf } from '../../activities/run/registry.ts';
import type { Charter } from '../../core/charter/charter.ts';
import { runName } from '../../core/config/values.ts';
import { UsageError } from '../../core/errors.ts';
import { deadlineOf } from '../../core/run/deadline.ts';
import { THREE_ROLES } from '../../core/run/flow.ts';
import { type RunFlags, withRunFlags } from './flags.ts';
import { findCharter, findSources } from './sources.ts';

/** A launch that has passed every check, and changed nothing yet. */
export interface LaunchPlan
  extends Pick<
    Launch,
    'run' | 'flow' | 'origin' | 'dir' | 'branch' | 'charterPath' | 'goal' | 'config' | 'fileConfig' | 'flowSettings'
  > {
  /** For display. */
  repository: string;
  charter: Charter | null;
  cast: Cast;
  shared: boolean;
  env: Environment;
  notes: string[];
}

/** Everything that `run` checks first. Bad input throws `UsageError`. */
export async function planLaunch(
  cwd: string,
  goal: string | undefined,
  flags: RunFlags,
  env: Environment,
): Promise<LaunchPlan> {
  const here = (await findRoot(cwd)) ?? (await inspectRepository(cwd, { allowDirty: true, charterPath: '' })).root;
  const runs = allRuns().filter(({ flow }) => flow === THREE_ROLES);
  // From inside a run's worktree, it is that run that is meant.
  const inside = runs.find(({ dir, origin }) => dir === here && origin !== here);
  const origin = inside?.origin ?? here;
  const typed = { goal, name: checkedName(flags.runName) ?? (goal === undefined ? inside?.run : undefined) };
  const sources = await findSources(
    here,
    typed,
    runs.filter((launch) => launch.origin === origin),
  );
  const { run, previous, charterPath, fileConfig } = sources;
  const config = { ...withRunFlags(sources.config, flags), run };
  deadlineOf(config.stop, Date.now(), Date.now());

  const runId = runIdOf(origin, run);
  const worktree = flags.worktree || inside || (previous && previous.dir !== origin && existsSync(previous.dir));
  const dir = worktree ? worktreePath(runId) : origin;
  refuseIfLive(runId, dir);

  const branch = config.git.branch ?? `ouroboros/${run}`;
  const { name } = await inspectRepository(existsSync(dir) ? dir : origin, {
    allowDirty: config.git.allow_dirty || !existsSync(dir),
    charterPath,
  });
  await checkBranch(existsSync(dir) ? dir : origin, branch);
  const charter = await findCharter(here, sources);
  const cast = await resolveCast(config, proberFor({ ...env, PWD: here }, config.limits.billing));
  const shared = flags.shared ?? false;
  const notes = [...sources.notes, ...cast.notes];
  return {
    run,
    flow: THREE_ROLES,
    origin,
    dir,
    branch,
    charterPath,
    goal: sources.goal,
    config,
    fileConfig,
    repository: name,
    charter,
    cast,
    shared,
    env,
    notes,
  };
}

/** Said before anything about the tree, which a live run is bound to have dirtied. */
export function refuseIfLive(runId: string, dir: string): void {
  const live = liveRuns().find(
    (launch) => (launch.dir === dir || launch.runId === runId) && readView(launch.runId)?.stopped === null,
  );
  if (live) throw alreadyLive(live.run);
}

export function alreadyLive(run: string): UsageError {
  return new UsageError(
    `The run "${run}" is already live here. See it with "ouroboros status", continue it after a reboot with "ouroboros resume", end it with "ouroboros stop", or start another beside it with --worktree and --run-name.`,
  );
}

export function checkedName(name: string | undefined): string | undefined {
  const problem = name === undefined ? undefined : runName.safeParse(name).error?.issues[0];
  if (problem) throw new UsageError(`--run-name: ${problem.message}`);
  return name;
}
