import { ownEnvironment } from '../../activities/store/environment.ts';
import { readView } from '../../activities/store/journal.ts';
import type { Launch } from '../../activities/store/launch.ts';
import { isLive, liveRuns } from '../../activities/store/runs.ts';
import type { Ref } from '../../activities/workspace/clean/own-refs.ts';
import { planRefRemoval, type RefRemoval, removeRefs } from '../../activities/workspace/clean/remove-refs.ts';
import { statOf } from '../../activities/workspace/git/file-names.ts';
import { commonDirOf } from '../../activities/workspace/git/git-folder.ts';
import { withOutsideGit } from '../../activities/workspace/sandbox/outside.ts';
import { messageOf } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';

interface Options {
  dryRun: boolean;
  force: boolean;
}

/** What `clean --refs` does for one finished run, whose lock the caller holds. Returns the lines to print. */
export async function cleanRefs(launch: Launch, options: Options): Promise<string[]> {
  const { run, runId, origin, branch } = launch;
  if (branch === null || !statOf(origin, '.git') || !readView(runId)) return [];
  const kept = `Kept the tags and refs of "${run}"`;
  try {
    const namesake = liveRuns().find((other) => sharesRefs(launch, other) && isLive(other));
    if (namesake) return [`${kept}: a run of that name is live in ${namesake.origin}, and shares them.`];
    return await withOutsideGit(launch, ownEnvironment(), async () => {
      const plan = await planRefRemoval(launch);
      if (!options.dryRun) await removeRefs(launch, [...plan.redundant, ...(options.force ? plan.onlyCopies : [])]);
      return describe(launch, plan, options);
    });
  } catch (error) {
    process.exitCode = 1;
    return [`${kept}: ${messageOf(error)}`];
  }
}

function sharesRefs({ run, origin }: Launch, other: Launch): boolean {
  return (
    other.run === run && Boolean(statOf(other.origin, '.git')) && commonDirOf(other.origin) === commonDirOf(origin)
  );
}

function describe({ run, task }: Launch, plan: RefRemoval, { dryRun, force }: Options): string[] {
  const removed = dryRun ? 'Would remove' : 'Removed';
  const part = (verb: string, refs: Ref[], why: string): string[] =>
    refs.length === 0 ? [] : [`${verb} ${count(refs)} of "${run}"${why}`];
  const listed = (refs: Ref[]): string[] => refs.map(({ name, commit }) => `  ${commit.slice(0, 12)} ${name}`);
  const { redundant, onlyCopies, inUse, foreign, branch } = plan;
  const precious = ' with unmerged or set-aside work';
  return [
    ...part(removed, redundant, ''),
    ...(dryRun ? listed(redundant) : []),
    ...(force
      ? part(removed, onlyCopies, `${precious}. Until git prunes a commit, "git branch NAME COMMIT" brings it back:`)
      : part('Kept', onlyCopies, `${precious}, which only --force removes:`)),
    ...listed(onlyCopies),
    // Every task of a backlog has a branch, and a line for each would bury the rest.
    ...part('Kept', task ? [] : inUse, `, which "run" and "land" need while the branch ${branch} exists.`),
    ...part('Kept', foreign, ' that the run has no record of making:'),
    ...listed(foreign),
  ];
}

function count(refs: Ref[]): string {
  const tags = refs.filter(({ name }) => name.startsWith('refs/tags/')).length;
  const others = refs.length - tags;
  return [tags > 0 && plural(tags, 'tag'), others > 0 && plural(others, 'ref')].filter(Boolean).join(' and ');
}
