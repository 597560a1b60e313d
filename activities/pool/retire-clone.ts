import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { listFolder } from '../store/files.ts';
import { git } from '../workspace/git/command.ts';
import { isEnvFile, OWN_FOLDER, within } from '../workspace/git/paths.ts';
import { makeDeletable } from '../workspace/git/permissions.ts';
import { readStatus } from '../workspace/git/status.ts';
import { copySubmoduleCommits } from '../workspace/git/submodules.ts';

const KEPT = '.kept-';

/** Deletes a clone, unless it holds work that the remote lacks. Then it is renamed, out of the next clone's way. */
export async function retireClone(dir: string, launchId: string): Promise<void> {
  if (!existsSync(dir)) return;
  // A clone that git cannot read may hold anything.
  if (await hasUnpushedWork(dir).catch(() => true)) return renameSync(dir, keptPath(dir, launchId));
  await makeDeletable(dir);
  rmSync(dir, { recursive: true, force: true });
}

export function keptPath(dir: string, launchId: string): string {
  return `${dir}${KEPT}${launchId}`;
}

/** The earlier clones at this path that were kept. */
export function keptClones(dir: string): string[] {
  const names = listFolder(dirname(dir)).filter((name) => name.startsWith(`${basename(dir)}${KEPT}`));
  return names.map((name) => join(dirname(dir), name));
}

/** Work that the loop's pushes leave behind: uncommitted files, and commits in submodules. */
export async function hasUnpushableWork(dir: string): Promise<boolean> {
  const { entries } = await readStatus(dir, OWN_FOLDER, { readOnly: true, insideSubmodules: true });
  if (entries.some(({ path }) => !within(path, OWN_FOLDER) && !isEnvFile(path))) return true;
  return (await copySubmoduleCommits(dir, { dryRun: true })).length > 0;
}

async function hasUnpushedWork(dir: string): Promise<boolean> {
  // Each failed attempt at a lease leaves these two commits, and nothing else.
  const beyondLease = ['--invert-grep', '--extended-regexp', '--grep=^Ouroboros-Step: (launch|lease)$'];
  const commit = await git(dir, ['rev-list', '-1', ...beyondLease, 'HEAD', '--branches', '--not', '--remotes']);
  return commit !== '' || hasUnpushableWork(dir);
}
