import { CONFIG_FILE } from '../../../core/config/schema.ts';
import { git } from '../git/command.ts';
import { isLandedIn } from '../land/landed-base.ts';
import { wasSquashed } from './start-point.ts';

/** Whether `target` has the run's work up to `tip` without its commits: through `land`, or a squash merge. */
export async function isSquashedInto(root: string, run: string, target: string, tip: string): Promise<boolean> {
  try {
    const head = await git(root, ['rev-parse', target]);
    if (await isLandedIn({ dir: root, run, charterPath: CONFIG_FILE }, tip, head)) return true;
    return await wasSquashed(root, head, await git(root, ['merge-base', head, tip]), tip);
  } catch {
    return false;
  }
}
