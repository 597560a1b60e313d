import { fields, git, literal, tryGit } from '../git/command.ts';
import { type Merged, mergeTrees } from '../git/merge-trees.ts';
import { covering, isOwn } from '../git/paths.ts';
import { type Change, diffTrees, editTree, parseChange, pathsOf, reversed, treeOf } from '../git/trees.ts';
import { changedOnlyByLandings, type Ends, forkWithLandings, landingsSince } from './earlier-landings.ts';
import { withMergedTasks } from './merged-tasks.ts';

/** A run's repository, and what tells its own files from the product. */
export interface RunPlace {
  dir: string;
  run: string;
  charterPath: string;
}

const MAX_FILES_TRACED = 200;

/**
 * What merging the base's commit `tip` into the run's `head` gives, or `null` if they share no history. The charter,
 * the config and the memory stay the run's, whatever the base has there. With `ofTask`, `tip` is a task's branch, which
 * no pull request has been merged into.
 */
export async function mergeWithBase(
  place: RunPlace,
  head: string,
  tip: string,
  { ofTask = false } = {},
): Promise<Merged | null> {
  const { dir, run, charterPath } = place;
  const fork = await tryGit(dir, ['merge-base', head, tip]);
  if (!fork) return null;
  const ends = { fork, head, tip };
  const [ours, tipTree, landings] = await Promise.all([
    treeOf(dir, head),
    treeOf(dir, tip),
    landingsSince(dir, run, ends),
  ]);
  const withOurs = async (tree: string, isOurs: (path: string) => boolean): Promise<string> => {
    const changes = (await diffTrees(dir, tree, ours)).filter(({ path }) => isOurs(path));
    return editTree(dir, tree, changes);
  };
  const [base, theirs] = await Promise.all([
    withOurs(await forkWithLandings(dir, ends, landings), (path) => isOwn(path, charterPath)),
    withOurs(tipTree, (path) => isOwn(path, charterPath)),
  ]);
  const merged = await mergeTrees(dir, { base, ours, theirs });
  if (merged.conflicts.length === 0) return merged;

  // Where the base has only reformatted the run's work, the run's later version stands. The next landing formats it.
  const formatted =
    landings.length > 0 ? await changedOnlyByLandings(dir, { ...ends, shared: base }, landings, merged.conflicts) : [];
  const others = merged.conflicts.filter((path) => !formatted.includes(path)).slice(0, MAX_FILES_TRACED);
  const shared = others.length > 0 ? await sharedVersions(dir, ends, others) : [];
  const tasks =
    others.length > 0 && !ofTask ? await withMergedTasks(place, ends, base, others) : { shared: base, formatted: [] };
  if (formatted.length + shared.length + tasks.formatted.length === 0 && tasks.shared === base) return merged;
  // An earlier version that both have had does not replace one with a task that was merged since.
  const byTasks = covering(pathsOf(await diffTrees(dir, base, tasks.shared)));
  return mergeTrees(dir, {
    base: await editTree(
      dir,
      tasks.shared,
      shared.filter(({ path }) => !byTasks(path)),
    ),
    ours,
    theirs: await withOurs(theirs, covering([...formatted, ...tasks.formatted])),
  });
}

/**
 * A squash or a cherry-pick by hand leaves no record of what the base has of the run's work. The latest version of
 * a file that both have had is then where they parted.
 */
async function sharedVersions(dir: string, { fork, head, tip }: Ends, paths: string[]): Promise<Change[]> {
  const changesIn = async (...revisions: string[]): Promise<Change[]> => {
    const log = ['log', '--raw', '-z', '--no-abbrev', '--no-renames', '--full-history', '--topo-order', '--format='];
    const parts = fields(await git(dir, [...log, ...revisions, `^${fork}`, '--', ...paths.map(literal)]));
    return parts.flatMap((part, at) => (at % 2 === 0 ? parseChange(part.trim(), parts[at + 1] ?? '') : []));
  };
  const [own, rejected, incoming] = await Promise.all([
    changesIn(head),
    changesIn('--grep=^Ouroboros-Step: revert$', head),
    changesIn(tip),
  ]);
  const keyOf = ({ path, after }: Change): string => `${after?.id} ${path}`;
  // If the base has taken work that the run rejected, that is the user's choice, which no merge may drop unseen.
  const dropped = new Set(reversed(rejected).map(keyOf));
  const had = new Set(own.map(keyOf).filter((key) => !dropped.has(key)));
  return paths.flatMap(
    (path) => incoming.find((each) => each.path === path && each.after && had.has(keyOf(each))) ?? [],
  );
}
