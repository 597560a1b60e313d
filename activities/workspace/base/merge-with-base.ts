import { fields, git, literal, tryGit } from '../git/command.ts';
import { type Merged, mergeTrees } from '../git/merge-trees.ts';
import { isOwn } from '../git/paths.ts';
import { type Change, diffTrees, editTree, parseChange, reversed, treeOf } from '../git/trees.ts';

/** A run's repository, and what tells its own files from the product. */
export interface RunPlace {
  dir: string;
  run: string;
  charterPath: string;
}

const MAX_FILES_TRACED = 200;

/**
 * What merging the base's commit `tip` into the run's `head` gives, or `null` if they share no history. The charter,
 * the config and the memory stay the run's, whatever the base has there.
 */
export async function mergeWithBase(place: RunPlace, head: string, tip: string): Promise<Merged | null> {
  const { dir, charterPath } = place;
  const fork = await tryGit(dir, ['merge-base', head, tip]);
  if (!fork) return null;
  const [ours, forkTree, tipTree] = await Promise.all([treeOf(dir, head), treeOf(dir, fork), treeOf(dir, tip)]);
  const asInOurs = async (tree: string): Promise<string> =>
    editTree(
      dir,
      tree,
      (await diffTrees(dir, tree, ours)).filter(({ path }) => isOwn(path, charterPath)),
    );
  const [base, theirs] = await Promise.all([asInOurs(forkTree), asInOurs(tipTree)]);
  const merged = await mergeTrees(dir, { base, ours, theirs });
  if (merged.conflicts.length === 0 || merged.conflicts.length > MAX_FILES_TRACED) return merged;

  const shared = await sharedVersions(dir, { fork, head, tip }, merged.conflicts);
  return shared.length === 0 ? merged : mergeTrees(dir, { base: await editTree(dir, base, shared), ours, theirs });
}

/**
 * After a squash or a cherry-pick of the run's work, ancestry does not show that the base has it. The latest version of
 * a file that both have had is then where they parted.
 */
async function sharedVersions(
  dir: string,
  { fork, head, tip }: Record<'fork' | 'head' | 'tip', string>,
  paths: string[],
): Promise<Change[]> {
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
