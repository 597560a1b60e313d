import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { refuseSparse } from '../../../activities/launch/sparse.ts';
import { GRAPH } from '../../../activities/memory/layout.ts';
import { allRuns } from '../../../activities/store/runs.ts';
import { isThreeRoles } from '../../../core/journal/facts/progress.ts';
import { locate } from '../../page/repository/locate.ts';
import { unpackMemory } from '../../page/repository/memory.ts';
import { warn } from '../../terminal/output.ts';

/** Says where the memory of the checkout's latest run is. A checkout with none of its own reads that one. */
export async function followLatestRun(root: string, access: 'read' | 'write'): Promise<string> {
  const hasOwn = existsSync(join(root, GRAPH));
  if (!hasOwn) await refuseSparse(root);
  const launch = allRuns().find((run) => run.origin === root && isThreeRoles(run));
  const location = launch && (await locate(launch));
  if (!location?.commit || (location.live ? location.dir === root : hasOwn)) return root;

  const where = location.live ? `in its worktree, ${location.dir}` : `on its branch, ${launch?.branch}`;
  if (hasOwn || access === 'write') {
    warn(`This is the checkout's own memory. The memory of the run "${launch?.run}" is ${where}.`);
    return root;
  }
  warn(`This checkout has no memory, so this shows the memory of the run "${launch?.run}", ${where}.`);
  if (location.live) return location.dir;
  const copy = await unpackMemory(location.dir, location.commit);
  process.once('exit', () => rmSync(copy, { recursive: true, force: true }));
  return copy;
}
