import { existsSync } from 'node:fs';
import type { Config } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { isThreeRoles } from '../../core/journal/facts/progress.ts';
import type { Launch } from '../store/launch.ts';
import { allRuns } from '../store/runs.ts';
import { checkBranch, findRoot, inspectRepository, repositoryName } from '../workspace/branch/inspect-repository.ts';
import { findStartPoint } from '../workspace/branch/start-point.ts';
import { listPaths } from '../workspace/git/paths.ts';
import { readRefs, runBranch } from '../workspace/git/refs.ts';
import { readStatus } from '../workspace/git/status.ts';
import { requireBase } from '../workspace/land/base.ts';
import { dirtyPaths } from '../workspace/user-edits/left-out.ts';
import type { Findings } from './findings.ts';

/** Where a command was typed. */
export interface Place {
  /** The root of that checkout, or the folder itself when it is in no repository. */
  here: string;
  /** The user's own checkout. It differs from `here` inside a run's worktree. */
  origin: string;
  /** The run whose worktree this is. */
  inside: Launch | undefined;
  /** The origin's runs that have a charter, newest first. */
  earlier: Launch[];
  backlogs: Launch[];
  /** Its one-agent loops, and the runs of its backlogs' tasks. */
  loops: Launch[];
}

export async function findPlace(cwd: string): Promise<Place> {
  const here = (await findRoot(cwd)) ?? cwd;
  const runs = allRuns();
  const inside = runs.find((run) => run.dir === here && run.origin !== here && (isThreeRoles(run) || run.backlog));
  const origin = inside?.origin ?? here;
  const own = runs.filter((launch) => launch.origin === origin);
  const earlier = own.filter((run) => isThreeRoles(run) && !run.task);
  const backlogs = own.filter(({ backlog }) => backlog);
  const loops = own.filter((run) => run.task || !(isThreeRoles(run) || run.backlog));
  return { here, origin, inside, earlier, backlogs, loops };
}

/** The checkout's root, for a command that requires one. */
export async function requireRoot(cwd: string): Promise<string> {
  return (await findRoot(cwd)) ?? (await inspectRepository(cwd, { allowDirty: true, charterPath: '' })).root;
}

/** The checkout that a run will work in, or `null` for a worktree that is yet to be made. */
export function workplaceOf({ origin, inside }: Place, previous: Launch | undefined, worktree = false): string | null {
  if (previous && previous.dir !== origin && existsSync(previous.dir)) return previous.dir;
  return worktree || inside ? null : origin;
}

export function branchOf({ git, run }: Config): string {
  return git.branch ?? runBranch(run);
}

/** Checks that git lets the run start in its workplace, and gives the repository's name. */
export async function checkGit(
  { origin, earlier, backlogs }: Place,
  {
    dir,
    config,
    charterPath,
    namedFiles,
  }: { dir: string | null; config: Config; charterPath: string; namedFiles: string[] },
  findings: Findings,
): Promise<string> {
  const branch = branchOf(config);
  const allowDirty = config.git.allow_dirty || dir === null;
  const found = await inspectRepository(dir ?? origin, { allowDirty, charterPath, namedFiles });
  await checkBranch(found.root, branch);
  if (dir === null) {
    if (found.branch === branch) {
      throw new UsageError(
        `This checkout is on ${branch}, so a worktree cannot have it. Switch to another branch, or run without --worktree.`,
      );
    }
    const { entries } = await readStatus(origin, charterPath, { readOnly: true });
    const dirt = (await dirtyPaths(origin, entries, charterPath)).filter((path) => !namedFiles.includes(path));
    if (dirt.length > 0)
      findings.add('git', 'note', `The worktree starts from a commit, without your changes to ${listPaths(dirt)}.`);
  }
  const isOnOthers =
    (dir ?? origin) === origin &&
    found.branch !== branch &&
    [...earlier, ...backlogs].some((other) => other.branch === found.branch);
  if (isOnOthers && !(await findStartPoint(origin, branch)).continued) {
    const text = `This checkout is on ${found.branch}, so ${branch} starts with that run's work in it. To start without, switch to your own branch first.`;
    findings.add('git', 'note', text);
  }
  const where = dir === origin ? 'here' : `in ${dir ?? 'a new worktree'}`;
  findings.add('git', 'ok', `${found.name} is on ${found.branch}. The run works ${where}, on ${branch}.`);
  return found.name;
}

/** As `checkGit`, for a launch from `base`. The user may have left their checkout in any state. */
export async function checkGitFromBase(
  { origin }: Place,
  { dir, config, charterPath, base }: { dir: string | null; config: Config; charterPath: string; base: string },
): Promise<string> {
  const branch = branchOf(config);
  await requireBase(origin, base);
  await refuseCheckedOut(origin, branch);
  if (dir !== null) await inspectRepository(dir, { allowDirty: config.git.allow_dirty, charterPath });
  await checkBranch(dir ?? origin, branch);
  return repositoryName(origin);
}

/** A schedule always works in a worktree, and git lets only one checkout have a branch. */
export async function refuseCheckedOut(origin: string, branch: string): Promise<void> {
  if ((await readRefs(origin)).current !== branch) return;
  throw new UsageError(
    `${origin} is on ${branch}, which the schedule needs for its worktree. Switch it to another branch, once no run is live there.`,
  );
}
