import { isOwn, listPaths, OWN_FOLDER } from '../git/paths.ts';
import { diffTrees, editTree, pathsOf } from '../git/trees.ts';
import { Refused } from './landing.ts';
import { mergeBase } from './merge-trees.ts';
import type { Job, Step } from './plan.ts';

/** It fences a pool's workers, and means nothing on another branch. */
const LEASE = `${OWN_FOLDER}/lease.json`;

/** The step that adds the run's charter, config and memory to `tree`; none if it has them already. */
export async function memorySteps({ source, base, records }: Job, tree: string): Promise<Step[]> {
  const { root, tip, charterPath } = source;
  const fork = await mergeBase(root, tip, base.commit);
  const earlier = records.findLast(({ withMemory }) => withMemory)?.tip;
  const [wanted, missing, sinceFork, sinceLanding] = await Promise.all([
    diffTrees(root, fork, tip),
    diffTrees(root, tree, tip),
    diffTrees(root, fork, tree),
    earlier ? diffTrees(root, earlier, tree) : null,
  ]);
  const own = new Set(pathsOf(wanted).filter((path) => isOwn(path, charterPath) && path !== LEASE));
  const changes = missing.filter(({ path }) => own.has(path));
  const isOthers = (path: string): boolean =>
    [sinceFork, sinceLanding ?? sinceFork].every((drift) => drift.some((change) => change.path === path));
  const files = pathsOf(changes).filter(isOthers);
  if (files.length > 0) {
    const text = `${base.name} has other versions of ${listPaths(files)}, which the run's would overwrite. Land without --with-memory.`;
    throw new Refused('conflict', text, { files, conflicts: [{ iterations: [], files }] });
  }
  return changes.length > 0 ? [{ kind: 'memory', units: [], tree: await editTree(root, tree, changes) }] : [];
}
