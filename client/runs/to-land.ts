import { fetchRun } from '../../activities/pool/fetch-run.ts';
import { findRoot } from '../../activities/workspace/branch/inspect-repository.ts';
import type { LandRequest } from '../../activities/workspace/land/landing.ts';
import { UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { findRun } from './find.ts';

/** A pool's run is landed in the user's own clone, from what its worker has pushed. That needs no cluster. */
export async function findRunToLand(name: string | undefined): Promise<LandRequest['run']> {
  const root = await findRoot(process.cwd());
  const found = await findRun(name).catch(async (error: unknown) => {
    const fetched = root && name !== undefined ? await fetchRun(root, name).catch(() => null) : null;
    if (!fetched) throw error;
    return fetched;
  });
  if (!('read' in found)) return found;
  if (found.launch && !found.launch.lease) return found.launch;

  const { run, pushed, host, repository } = (await found.read()).view;
  if (!pushed) throw new UsageError(`The run "${run}" is on ${oneLine(host, 100)}. Land it there.`);
  const fetched = root && (await fetchRun(root, run));
  if (fetched) return fetched;
  throw new UsageError(
    `"${run}" is a pool's run, and no remote here has its branch. Land it in a clone of ${oneLine(repository, 200)}, once a worker has pushed.`,
  );
}
