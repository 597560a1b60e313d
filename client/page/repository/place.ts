import { fields, tryGit } from '../../../activities/git/command.ts';
import type { Launch } from '../../../activities/run/launch.ts';

/** Where the run's files are now. `live`: the working tree at `dir` is the run's. Otherwise only `commit` has them. */
export interface Place {
  dir: string;
  commit: string | null;
  live: boolean;
}

/** The user may have switched branches or removed the worktree since the run. `null`: the branch has gone too. */
export async function locate({ dir, origin, branch }: Launch): Promise<Place | null> {
  if (branch === null) return { dir, commit: null, live: true };
  const ref = `refs/heads/${branch}`;
  const [commit, head] = fields(await tryGit(dir, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']), '\n');
  if (commit && head === ref) return { dir, commit, live: true };
  for (const folder of new Set([origin, dir])) {
    const tip = await tryGit(folder, ['rev-parse', '--verify', '--quiet', `${ref}^{commit}`]);
    if (tip) return { dir: folder, commit: tip, live: false };
  }
  return null;
}
