import { readdirSync, rmdirSync, unlinkSync } from 'node:fs';
import { git, tryGit } from './command.ts';
import { encode, statOf } from './file-names.ts';
import { flush } from './flush.ts';
import { foldersOf } from './paths.ts';
import { withWritableFolders } from './permissions.ts';
import { resolveCommit } from './refs.ts';
import { type Change, diffTrees, isSubmodule, pathsOf, stageChanges, withScratchIndex } from './trees.ts';

/** Applies the changes to the working tree, durably. An untracked file that is in the way is never overwritten. */
export async function writeChanges(dir: string, changes: Change[]): Promise<void> {
  await withWritableFolders(dir, pathsOf(changes), async () => {
    for (const { path, after } of changes) if (!after) removeFile(dir, path);
    const written = changes.filter((change) => change.after && !isBlocked(dir, change));
    if (written.length === 0) return;
    await withScratchIndex(dir, async (env) => {
      await stageChanges(dir, written, env);
      await git(dir, ['checkout-index', '--force', '--all'], { env });
    });
    await moveSubmodules(dir, written);
  });
  await flush(dir, pathsOf(changes));
}

async function moveSubmodules(dir: string, changes: Change[]): Promise<void> {
  for (const { path, after } of changes) {
    if (!after || !isSubmodule(after) || !statOf(dir, `${path}/.git`)) continue;
    const submodule = `${dir}/${path}`;
    const from = await resolveCommit(submodule, 'HEAD');
    if (!from || !(await resolveCommit(submodule, after.id))) continue;
    const inner = await diffTrees(submodule, from, after.id);
    await withWritableFolders(submodule, pathsOf(inner), async () => {
      // Git refuses when this would overwrite edits in the submodule, and then it is right to.
      if ((await tryGit(submodule, ['checkout', '--quiet', '--detach', after.id])) !== null)
        await moveSubmodules(submodule, inner);
    });
    await flush(submodule, pathsOf(inner));
  }
}

function removeFile(dir: string, path: string): void {
  const folders = foldersOf(path);
  if (folders.some((folder) => statOf(dir, folder)?.isSymbolicLink())) return;
  if (statOf(dir, path)?.isDirectory() === false) unlinkSync(encode(`${dir}/${path}`));
  for (const folder of [path, ...folders.reverse()]) {
    if (isEmptyFolder(dir, folder)) rmdirSync(encode(`${dir}/${folder}`));
  }
}

function isBlocked(dir: string, { path, before, after }: Change): boolean {
  if (foldersOf(path).some((folder) => statOf(dir, folder)?.isDirectory() === false)) return true;
  const stat = statOf(dir, path);
  if (stat?.isDirectory()) return !isSubmodule(after) && !isEmptyFolder(dir, path);
  return stat !== null && stat.size > 0 && before === null;
}

function isEmptyFolder(dir: string, path: string): boolean {
  return statOf(dir, path)?.isDirectory() === true && readdirSync(encode(`${dir}/${path}`)).length === 0;
}
