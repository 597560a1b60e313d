// Lands one task of a backlog by itself: its commits on the backlog's branch, and no other task's.

import {
  type Arrivals,
  type Arrived,
  basesOf,
  keptChanges,
  withAllBelow,
} from '../../../core/backlog/pull-requests.ts';
import type { TaskView } from '../../../core/backlog/state.ts';
import { CRITERION_TIMEOUT_MS } from '../../checks/list.ts';
import { betweenChecks } from '../../checks/one-at-a-time.ts';
import { readTasks } from '../../store/backlog.ts';
import type { Launch } from '../../store/launch.ts';
import { resolveCommit } from '../../workspace/git/refs.ts';
import { isLandingBranch } from '../../workspace/land/destination.ts';
import { land } from '../../workspace/land/land.ts';
import type { Landing } from '../../workspace/land/landing.ts';
import { findLanded, readRecords } from '../../workspace/land/records.ts';
import type { RunSource } from '../../workspace/land/source.ts';
import { pushLanding } from '../landing.ts';
import { ForgeError } from '../problem.ts';
import type { Destination } from '../remote.ts';
import type { PullRequestRun } from '../session.ts';
import { trackingRef } from '../transport.ts';

/** A task among the others. `run` is the backlog, and `run.name` the task's `landingName`. */
export interface TaskLanding {
  backlog: Launch;
  run: PullRequestRun & { source: RunSource; name: string };
  arrived: Arrived;
  arrivals: Arrivals;
  tasks: Map<string, TaskView>;
}

/** A landing that has not been pushed. */
export interface Prepared {
  landing: Landing;
  /** The branch that its pull request goes into, and the landing that made that branch of several tasks. */
  base: string;
  joined: Landing | null;
  /** The tasks that it turned out to need, beside those that it comes after. */
  needs: string[];
}

/** No task's id has a plus sign. */
const JOINED = '+base';

export function isJoinedBranch(branch: string): boolean {
  return isLandingBranch(branch) && branch.includes(JOINED);
}

/** Lands the task on the branch of what it builds on. `needs` are tasks beside those that it comes after. */
export async function landTask(context: TaskLanding, destination: Destination, needs: string[]): Promise<Prepared> {
  return { ...(await landOn(context, destination, [...context.arrived.task.after, ...needs])), needs };
}

export async function pushTask(
  { run }: TaskLanding,
  destination: Destination,
  { landing, joined }: Prepared,
): Promise<void> {
  if (joined && landing.tip) await pushLanding({ ...run, name: `${run.name}${JOINED}` }, destination, joined);
  await pushLanding(run, destination, landing);
}

async function landOn(context: TaskLanding, destination: Destination, ids: string[]): Promise<Omit<Prepared, 'needs'>> {
  const { backlog, run, arrived, arrivals, tasks } = context;
  const { baseRemote, pushRemote, base } = destination;
  const trunk = `${baseRemote}/${base}`;
  const bases = basesOf(tasks, ids);
  const [first] = await Promise.all(bases.map((each) => branchOf(run.root, destination, each)));
  const own = readTasks(backlog.runId).find(({ id }) => id === arrived.task.id)?.checks ?? [];
  const checks = (keptChanges(arrived).length > 0 ? own : []).map((line, at) => ({
    name: `check ${at + 1} of the task`,
    run: line,
    timeout: CRITERION_TIMEOUT_MS,
  }));
  const config = { ...run.source.config, checks: [...run.source.config.checks, ...checks] };
  const landOwn = (onto: string): Promise<Landing> =>
    landChanges(context, { ...run.source, config }, [arrived], { name: run.name, onto, trunk });
  if (!first) return { landing: await landOwn(trunk), base, joined: null };
  if (bases.length === 1) return { landing: await landOwn(`${pushRemote}/${first}`), base: first, joined: null };

  // One that was merged into another task's branch has not reached the base.
  const isInBase = ({ pullRequest: pull }: TaskView): boolean =>
    pull?.state === 'merged' && !isLandingBranch(pull.base ?? '');
  const below = withAllBelow(tasks, ids, isInBase).flatMap((each) =>
    isInBase(each) ? [] : (arrivals.get(each.id) ?? []),
  );
  // The checks run on the task's landing, which holds this one.
  const unchecked = { ...run.source, config: { ...config, checks: [] } };
  const joined = await landChanges(context, unchecked, below, { name: `${run.name}${JOINED}`, onto: trunk, trunk });
  if (joined.refusal) return { landing: joined, base, joined: null };
  if (!joined.tip) return { landing: await landOwn(trunk), base, joined: null };
  return { landing: await landOwn(joined.branch), base: joined.branch, joined };
}

/** `trunk` is the remote's copy of the backlog's base, so that commits which the user has not pushed stay private. */
async function landChanges(
  { backlog, run }: TaskLanding,
  source: RunSource,
  arrived: Arrived[],
  { name, onto, trunk }: { name: string; onto: string; trunk: string },
): Promise<Landing> {
  const { root, env, landingEnv = env } = run;
  // The user may have landed the whole backlog, and merged that.
  const { inBase } = await findLanded(
    root,
    await readRecords(root, backlog.run),
    (await resolveCommit(root, trunk)) ?? trunk,
  );
  const only = arrived.flatMap(keptChanges).flatMap(({ launch, n }) => (inBase.has(`${launch}/${n}`) ? [] : n));
  return betweenChecks(backlog, () =>
    land({ run: source, name, onto, only, env: landingEnv, unattended: true, keepsBranch: true }),
  );
}

/** The branch of a task that another builds on. It throws if no pull request can go into that. */
async function branchOf(root: string, { baseRemote, pushRemote }: Destination, task: TaskView): Promise<string> {
  const { branch = null, state, problem } = task.pullRequest ?? {};
  const lead = `It builds on ${task.id}`;
  if (state === 'closed') throw new ForgeError('blocked', `${lead}, whose pull request was closed. Reopen that one.`);
  if (!branch) throw new ForgeError(problem?.kind === 'down' ? 'down' : 'blocked', `${lead}, which is not pushed.`);
  if (pushRemote !== baseRemote)
    throw new ForgeError('blocked', `${lead}, and cannot go into a branch of your fork. Get that one merged first.`);
  // It has just been merged, which the next look at it will tell.
  if (!(await resolveCommit(root, trackingRef(pushRemote, branch))))
    throw new ForgeError('down', `${lead}, whose branch is no longer on ${pushRemote}.`);
  return branch;
}
