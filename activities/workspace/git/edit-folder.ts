import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { git, tryGit } from './command.ts';
import { gitDirOf } from './git-folder.ts';
import { diffTrees, editTree, withScratchIndex } from './trees.ts';

/**
 * The tree after `edit` has worked on one of its folders. It is given a scratch root that holds only that folder, so no
 * checkout is needed or touched.
 */
export async function editFolder<T>(
  dir: string,
  { tree, folder }: { tree: string; folder: string },
  edit: (root: string) => T,
): Promise<{ tree: string; result: T }> {
  const root = mkdtempSync(join(tmpdir(), 'ouroboros-edit-'));
  try {
    return await withScratchIndex(dir, async (index) => {
      const env = { ...index, GIT_DIR: gitDirOf(dir), GIT_WORK_TREE: root };
      const inRoot = (...args: string[]): Promise<string> =>
        git(root, ['-c', 'core.sparseCheckout=false', ...args], { env });
      if ((await tryGit(dir, ['cat-file', '-e', `${tree}:${folder}`])) !== null)
        await inRoot('read-tree', '-u', `--prefix=${folder}/`, `${tree}:${folder}`);
      const before = await inRoot('write-tree');
      const result = edit(root);
      await inRoot('add', '--force', '--all');
      return { tree: await editTree(dir, tree, await diffTrees(dir, before, await inRoot('write-tree'))), result };
    });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
