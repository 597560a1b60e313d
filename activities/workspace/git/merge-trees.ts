import { applyWhatFits, mergeFile } from './apply-change.ts';
import { fields, git, runGit } from './command.ts';
import { decode } from './file-names.ts';
import { type Change, diffTrees, editTree, pathsOf } from './trees.ts';

export interface Sides {
  base: string;
  ours: string;
  theirs: string;
}

/** Where `conflicts` has a text file, `tree` has it with conflict markers. */
export interface Merged {
  tree: string;
  conflicts: string[];
}

/** With a fixed author and date, the same merge makes the same objects. */
const FIXED_IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'Ouroboros'],
    [`GIT_${who}_EMAIL`, 'ouroboros@localhost'],
    [`GIT_${who}_DATE`, '1000000000 +0000'],
  ]),
);
const SETTINGS = ['-c', 'merge.conflictStyle=diff3', '-c', 'merge.directoryRenames=false'];

/** A three-way merge of trees that touches no file. Before git 2.38 it does not follow renames. */
export async function mergeTrees(dir: string, sides: Sides): Promise<Merged> {
  // Before 2.40, merge-tree takes its base only from the commits' history.
  const commit = (tree: string, ...parent: string[]): Promise<string> =>
    git(dir, ['commit-tree', '--no-gpg-sign', '-m', 'A side of a merge', ...parent, tree], { env: FIXED_IDENTITY });
  const base = await commit(sides.base);
  const tips = await Promise.all([commit(sides.ours, '-p', base), commit(sides.theirs, '-p', base)]);
  const merging = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ...tips];
  const [tree = '', ...conflicts] = fields(decode((await runGit(dir, [...SETTINGS, ...merging])).stdout));
  return /^[\da-f]{40,64}$/.test(tree) ? { tree, conflicts: [...new Set(conflicts)] } : mergeFileByFile(dir, sides);
}

async function mergeFileByFile(dir: string, { base, ours, theirs }: Sides): Promise<Merged> {
  const { tree, conflicts } = await applyWhatFits(dir, ours, base, theirs);
  const [own, incoming] = await Promise.all([diffTrees(dir, base, ours), diffTrees(dir, base, theirs)]);
  const marked: Change[] = [];
  for (const change of incoming.filter(({ path }) => conflicts.includes(path))) {
    const current = own.find(({ path }) => path === change.path)?.after ?? null;
    // As git does, keep the file that one side changed and the other deleted.
    const after = (await mergeFile(dir, current, change, { withMarkers: true })) ?? current ?? change.after;
    marked.push({ path: change.path, before: current, after });
  }
  return { tree: await editTree(dir, tree, marked), conflicts: [...new Set([...pathsOf(marked), ...conflicts])] };
}
