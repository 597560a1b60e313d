import { readdirSync, rmdirSync, unlinkSync } from 'node:fs';
import { git, tryGit } from './command.ts';
import { encode, statOf } from './file-names.ts';
import { foldersOf } from './paths.ts';
import { type Change, isSubmodule, stageChanges, withScratchIndex } from './trees.ts';

/** Uses ctime, which a move sets and `touch` cannot fake. A deletion is dated by its folder. */
export function changedAfter(dir: string, path: string, time: number): boolean {
  for (const candidate of [path, ...foldersOf(path).reverse(), '.']) {
    const stat = statOf(dir, candidate);
    if (stat) return Math.floor(stat.ctimeMs) > time;
  }
  return false;
}

/** Applies the changes to the working tree. An untracked file that is in the way is never overwritten. */
export async function writeChanges(dir: string, changes: Change[]): Promise<void> {
  for (const { path, after } of changes) if (!after) removeFile(dir, path);
  const written = changes.filter((change) => change.after && !isBlocked(dir, change));
  if (written.length === 0) return;
  await withScratchIndex(dir, async (env) => {
    await stageChanges(dir, written, env);
    await git(dir, ['checkout-index', '--force', '--all'], { env });
  });
  for (const { path, after } of written) {
    if (!after || !isSubmodule(after) || !statOf(dir, `${path}/.git`)) continue;
    // Git refuses when this would overwrite edits in the submodule, and then it is right to.
    await tryGit(`${dir}/${path}`, ['checkout', '--quiet', '--detach', after.id]);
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
