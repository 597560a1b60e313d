// A task works on top of all that arrived before it, so its change can need a task that it does not come after.

import { type Arrived, basesOf, keptChanges, withAllBelow } from '../../../core/backlog/pull-requests.ts';
import { listPaths } from '../../workspace/git/paths.ts';
import { diffTrees, pathsOf } from '../../workspace/git/trees.ts';
import { landingBranch } from '../../workspace/land/destination.ts';
import type { Refusal } from '../../workspace/land/landing.ts';
import { landingName } from '../../workspace/land/task-landings.ts';
import { fetchBase } from '../landing.ts';
import { ForgeError } from '../problem.ts';
import type { Destination } from '../remote.ts';
import { fetchBranches } from '../transport.ts';
import { landTask, type Prepared, type TaskLanding } from './land-task.ts';

/** Lands the task on what the remote has now. Until it is first pushed, a refusal is answered by adding earlier tasks. */
export async function prepareTask(context: TaskLanding, destination: Destination): Promise<Prepared> {
  const { backlog, run, arrived, tasks } = context;
  await fetchBase(run, destination);
  await fetchBranches(run, destination.pushRemote, `${landingBranch(landingName(backlog.run, ''))}*`);
  const { head, buildsOn = [] } = arrived.task.pullRequest ?? {};
  const landWith = (needs: string[], more: Arrived[]): Promise<Prepared> => {
    const all = basesOf(tasks, [...needs, ...more.map(({ task }) => task.id)]).map(({ id }) => id);
    return landTask(context, destination, all);
  };
  let prepared = await landTask(context, destination, buildsOn);
  for (let refusal = prepared.landing.refusal; refusal; refusal = prepared.landing.refusal) {
    const { needs, base } = prepared;
    const earlier = head ? [] : earlierTasks(context, needs);
    const other = refusal.kind === 'conflict' && (await lastToChange(run.root, earlier, refusal.files));
    const next =
      (other && (await landWith(needs, [other]))) ||
      (refusal.kind === 'check' && (await bisect(earlier, (more) => landWith(needs, more))));
    if (!next) throw refusalError(refusal, base);
    prepared = next;
  }
  return prepared;
}

/** The unmerged tasks that arrived before this one, and that its landing lacks. */
function earlierTasks({ arrived, arrivals, tasks }: TaskLanding, needs: string[]): Arrived[] {
  const held = new Set(withAllBelow(tasks, [...arrived.task.after, ...needs]));
  const all = [...arrivals.values()];
  return all.slice(0, all.indexOf(arrived)).filter(({ task }) => {
    const pull = task.pullRequest;
    return !held.has(task) && pull?.head && pull.state !== 'merged' && pull.state !== 'closed';
  });
}

async function lastToChange(root: string, earlier: Arrived[], files: string[]): Promise<Arrived | null> {
  for (const other of earlier.toReversed()) {
    for (const { work } of keptChanges(other)) {
      const changed = work ? pathsOf(await diffTrees(root, work.from, work.commit)) : [];
      if (changed.some((path) => files.includes(path))) return other;
    }
  }
  return null;
}

/**
 * Finds the arrival from which on the checks pass, and lands on that task alone, or else on all up to it. `null` when
 * they fail with every earlier task too.
 */
async function bisect(earlier: Arrived[], landWith: (more: Arrived[]) => Promise<Prepared>): Promise<Prepared | null> {
  if (earlier.length === 0 || (await landWith(earlier)).landing.refusal) return null;
  let [failing, passing] = [0, earlier.length];
  while (passing - failing > 1) {
    const count = Math.floor((failing + passing) / 2);
    if ((await landWith(earlier.slice(0, count))).landing.refusal) failing = count;
    else passing = count;
  }
  const alone = await landWith(earlier.slice(passing - 1, passing));
  return alone.landing.refusal ? landWith(earlier.slice(0, passing)) : alone;
}

/** The refusal's own advice is about the flags of `land`, which do not apply here. */
function refusalError({ kind, text, output, files }: Refusal, base: string): ForgeError {
  if (kind === 'conflict')
    return new ForgeError('blocked', `Nothing was pushed. It conflicts with ${base} in ${listPaths(files)}.`);
  const said = output && ` It said: ${output.slice(-250)}`;
  return new ForgeError(kind === 'busy' ? 'down' : 'blocked', `Nothing was pushed. ${text.split('\n')[0]}${said}`);
}
