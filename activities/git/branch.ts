import { posix } from 'node:path';
import { textOfFile } from './bytes.ts';
import type { Checkout } from './checkout.ts';
import { runGit } from './command.ts';
import { launchOn, type Opened, resumeLaunch } from './launch.ts';
import { branchRef } from './refs.ts';
import { checkBranch } from './repository.ts';
import { whereToStart } from './start.ts';

/** Puts the checkout on the run's branch, which it makes or continues, and commits what was uncommitted there. */
export async function openBranch(checkout: Checkout): Promise<Opened> {
  const { opened, earlier, branch } = await resumeLaunch(checkout);
  if (opened) return opened;
  await checkBranch(checkout.dir, branch);
  return launchOn(checkout, await whereToStart(checkout.dir, branch), earlier);
}

/** A file's text on a branch that need not be checked out; `null` if either does not exist. */
export async function readOnBranch(root: string, branch: string, path: string): Promise<string | null> {
  const { ok, stdout } = await runGit(root, ['cat-file', 'blob', `${branchRef(branch)}:${posix.normalize(path)}`]);
  return ok ? textOfFile(stdout) : null;
}
