import { git } from '../git/command.ts';
import { branchRef, descends, resolveCommit } from '../git/refs.ts';
import { scratchObjects } from '../git/scratch-objects.ts';
import type { BaseBranch } from '../land/base.ts';
import { mergeWithBase, type RunPlace } from './merge-with-base.ts';

/** How far the base has moved from a run's branch. */
export interface BaseDistance {
  name: string;
  /** The base's commits that the run's branch lacks. */
  behind: number;
  /** The files that would conflict in a merge. */
  conflicts: string[];
}

/** The page asks again and again about the same commits. */
let latest: { key: string; distance: BaseDistance } | undefined;

/** The base's tip and, when the user's branch and its upstream have diverged, the upstream's too. */
async function tipsOfBase(dir: string, { name, commit, ref }: BaseBranch): Promise<string[]> {
  const upstream = ref === branchRef(name) ? await resolveCommit(dir, `${name}@{upstream}`) : null;
  return upstream && !(await descends(dir, commit, upstream)) ? [commit, upstream] : [commit];
}

/** What a run takes of its base. The branch of a run with a pull request is pushed, so the user's unpushed commits stay out. */
export async function tipsToFollow(dir: string, base: BaseBranch, pushedOnly: boolean): Promise<string[]> {
  const upstream = pushedOnly && (await resolveCommit(dir, `${base.name}@{upstream}`));
  return upstream ? [upstream] : tipsOfBase(dir, base);
}

export async function commitsBehind(dir: string, head: string, tips: string[]): Promise<number> {
  return Number(await git(dir, ['rev-list', '--count', ...tips, `^${head}`]));
}

/** `null` when the branch is gone. Nothing is fetched, and no object is added to the repository. */
export async function distanceFromBase(
  place: RunPlace,
  branch: string,
  base: BaseBranch,
): Promise<BaseDistance | null> {
  const { dir } = place;
  const [head, tips] = await Promise.all([resolveCommit(dir, branchRef(branch)), tipsOfBase(dir, base)]);
  if (!head) return null;
  const key = JSON.stringify([place, base.name, head, tips]);
  if (latest?.key === key) return latest.distance;
  const behind = await commitsBehind(dir, head, tips);
  const conflicts = behind === 0 ? [] : await withScratchObjects(dir, () => conflictsWith(place, head, tips));
  latest = { key, distance: { name: base.name, behind, conflicts } };
  return latest.distance;
}

async function conflictsWith(place: RunPlace, head: string, tips: string[]): Promise<string[]> {
  const merges = await Promise.all(tips.map((tip) => mergeWithBase(place, head, tip)));
  return [...new Set(merges.flatMap((merged) => merged?.conflicts ?? []))];
}

async function withScratchObjects<T>(dir: string, work: () => Promise<T>): Promise<T> {
  const objects = scratchObjects(dir);
  return objects.use(work).finally(objects.remove);
}
