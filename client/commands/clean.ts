import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync, rmSync } from 'node:fs';
import { liveRunIn } from '../../activities/launch/examine.ts';
import { findPlace } from '../../activities/launch/place.ts';
import { ownEnvironment } from '../../activities/store/environment.ts';
import { listFolder } from '../../activities/store/files.ts';
import { jobsFolder } from '../../activities/store/job-paths.ts';
import { type Launch, runPath } from '../../activities/store/launch.ts';
import { allRuns, worktreePath } from '../../activities/store/runs.ts';
import { removeWorktree } from '../../activities/workspace/branch/worktree.ts';
import { within } from '../../activities/workspace/git/paths.ts';
import { lockLaunch } from '../../activities/workspace/locks.ts';
import { withOutsideGit } from '../../activities/workspace/sandbox/outside.ts';
import { sandboxFolder } from '../../activities/workspace/sandbox/request.ts';
import { removeFolder } from '../../activities/workspace/sandbox/turn.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import { cleanRefs } from '../runs/clean-refs.ts';
import { findRun } from '../runs/find.ts';
import { say } from '../terminal/output.ts';

interface Options {
  all?: boolean;
  dryRun?: boolean;
  refs?: boolean;
  force?: boolean;
}

/** Removes finished runs' worktrees and transcripts. Journals stay, so `status` and `report` still work. */
export async function clean(name: string | undefined, options: Options): Promise<void> {
  const { all, refs, force } = options;
  if (force && !refs) throw new UsageError('--force applies only to tags and refs. Give --refs with it.');
  const lines: string[] = [];
  for (const launch of await chosenRuns(name, all)) lines.push(...(await cleanRun(launch, options)));
  say(lines.join('\n') || `There is nothing to clean${name || all ? '' : ' here. --all looks in every repository'}.`);
}

async function chosenRuns(name: string | undefined, all = false): Promise<Launch[]> {
  if (name !== undefined) {
    if (all) throw new UsageError('Give either a run or --all.');
    const { launch } = await findRun(name);
    if (!launch) throw new UsageError(`The run "${name}" is on another machine. Clean it there.`);
    return [launch, ...allRuns().filter(({ task }) => task?.runId === launch.runId)];
  }
  const { origin } = await findPlace(realpathSync(process.cwd()));
  const isHere = (launch: Launch): boolean =>
    launch.branch === null ? within(launch.origin, origin) : launch.origin === origin;
  return allRuns().filter((launch) => all || isHere(launch));
}

async function cleanRun(launch: Launch, { dryRun = false, refs, force = false }: Options): Promise<string[]> {
  const { run, runId } = launch;
  const folder = worktreePath(runId);
  const worktree = existsSync(folder) ? realpathSync(folder) : null;
  const turns = runPath(runId, 'turns');
  if (!worktree && !existsSync(turns) && !refs) return [];
  // Its backlog may be about to start it again, or to read its reports.
  if (launch.task && liveRunIn(null, launch.task.runId)) return [];
  // The lock keeps the run from being launched again until this command has ended.
  const live = dryRun
    ? liveRunIn(worktree, runId)?.run
    : lockLaunch({ runId, id: randomUUID(), run, dir: worktree ?? turns }).heldBy;
  if (live)
    return [`Kept everything of "${run}": ${live === run ? 'it is live' : `"${live}" is live in its worktree`}.`];

  const removed = dryRun ? 'Would remove' : 'Removed';
  const lines: string[] = [];
  if (worktree) {
    const obstacle = await clearWorktree(launch, worktree, dryRun);
    lines.push(
      obstacle ? `Kept the worktree of "${run}": ${obstacle}` : `${removed} the worktree of "${run}", ${worktree}`,
    );
  }
  if (refs) lines.push(...(await cleanRefs(launch, { dryRun, force })));
  if (listFolder(turns).length > 0) lines.push(`${removed} the transcripts of "${run}"`);
  if (!dryRun) rmSync(turns, { recursive: true, force: true });
  if (listFolder(jobsFolder(runId)).length > 0) {
    if (!dryRun) await removeFolder(jobsFolder(runId));
    lines.push(`${removed} the logs and outputs of the jobs of "${run}"`);
  }
  if (existsSync(sandboxFolder(runId))) {
    if (!dryRun) await removeFolder(sandboxFolder(runId));
    lines.push(`${removed} the sandbox's caches and sessions of "${run}"`);
  }
  return lines;
}

/** Returns why the worktree cannot be removed, or `null`. */
async function clearWorktree(launch: Launch, worktree: string, dryRun: boolean): Promise<string | null> {
  const { origin } = launch;
  if (within(realpathSync(process.cwd()), worktree)) return 'you are in it. Clean from your own checkout.';
  if (!existsSync(origin)) return `its repository, ${origin}, is gone. Look over ${worktree}, and delete it yourself.`;
  try {
    await withOutsideGit(launch, ownEnvironment(), () => removeWorktree(origin, worktree, { dryRun }));
    return null;
  } catch (error) {
    return messageOf(error);
  }
}
