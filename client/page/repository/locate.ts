import type { Launch } from '../../../activities/store/launch.ts';
import { fields, tryGit } from '../../../activities/workspace/git/command.ts';
import { branchRef, resolveCommit, runRef } from '../../../activities/workspace/git/refs.ts';

/** Where the run's files are now. `live`: the working tree at `dir` is the run's. Otherwise only `commit` has them. */
export interface RunLocation {
  dir: string;
  commit: string | null;
  live: boolean;
}

/**
 * The user may have switched branches or removed the worktree. If the branch was deleted too, as after a merge, the
 * loop's own ref still has its last commit. `null` if that is gone as well.
 */
export async function locate({ dir, origin, branch, run }: Launch): Promise<RunLocation | null> {
  if (branch === null) return { dir, commit: null, live: true };
  const [commit, head] = fields(await tryGit(dir, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']), '\n');
  if (commit && head === branchRef(branch)) return { dir, commit, live: true };
  for (const ref of [branchRef(branch), runRef(run, 'head')]) {
    for (const folder of new Set([origin, dir])) {
      const tip = await resolveCommit(folder, ref);
      if (tip) return { dir: folder, commit: tip, live: false };
    }
  }
  return null;
}
