import { type BaseDistance, distanceFromBase } from '../../activities/workspace/base/distance.ts';
import { listPaths, OWN_FOLDER } from '../../activities/workspace/git/paths.ts';
import { findBase } from '../../activities/workspace/land/base.ts';
import type { RunView } from '../../core/journal/view.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { FoundRun } from './find.ts';

/** `null` when it cannot be told: the run has no branch or known base, or its repository is not on this machine. */
export async function readBaseDistance({ launch }: FoundRun, view: RunView): Promise<BaseDistance | null> {
  if (!launch || !view.branch) return null;
  const place = { dir: launch.origin, run: launch.run, charterPath: launch.charterPath ?? OWN_FOLDER };
  try {
    const base = await findBase(place.dir, view);
    return base && (await distanceFromBase(place, view.branch, base));
  } catch {
    // A damaged or missing repository must not hide the rest of the run.
    return null;
  }
}

/** `main has moved by 3 commits, and would conflict in src/a.ts`, or `null` if it has not moved. */
export function baseWords(base: BaseDistance | null): string | null {
  if (!base?.behind) return null;
  const conflicts = base.conflicts.length > 0 ? `would conflict in ${listPaths(base.conflicts)}` : 'merges cleanly';
  return `${oneLine(base.name, 100)} has moved by ${plural(base.behind, 'commit')}, and ${conflicts}`;
}
