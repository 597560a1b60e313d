import { readView } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { allRuns } from '../store/runs.ts';
import { findStartPoint } from '../workspace/branch/start-point.ts';
import { readRefs } from '../workspace/git/refs.ts';
import { findBase, inferBaseName, isLoopBranch } from '../workspace/land/base.ts';

/** The name of the launch's base branch. It must be read before the checkout moves to the run's branch. */
export async function baseNameAtLaunch(
  launch: Pick<Launch, 'runId' | 'origin' | 'branch' | 'startedAt'>,
): Promise<string | undefined> {
  const { runId, origin, branch, startedAt } = launch;
  if (branch === null) return undefined;
  const [{ current }, start] = await Promise.all([readRefs(origin), findStartPoint(origin, branch)]);
  const earlier = readView(runId);
  const kept = earlier && (await findBase(origin, earlier))?.name;
  if (kept && start.continued) return kept;

  // A run that starts on another run's branch is meant for the same base.
  const other = allRuns().find((run) => run.origin === origin && run.branch === current);
  if (current && current !== branch && !other && !isLoopBranch(current)) return current;
  const others = other && readView(other.runId);
  const inherited = kept ?? (others && (await findBase(origin, others))?.name);
  const guess = { branch, base: start.fork ?? start.commit, firstLaunchedAt: startedAt };
  return inherited ?? (await inferBaseName(origin, guess)) ?? undefined;
}
