import { existsSync, rmSync } from 'node:fs';
import type { Provenance } from '../memory/format/record.ts';
import { writeWhole } from '../store/files.ts';
import { type Launch, runPath } from '../store/launch.ts';
import { commitOwn, loopHead } from '../workspace/commit.ts';
import { gitDirOf } from '../workspace/git/git-folder.ts';
import { isOnBranch } from '../workspace/turn-window.ts';
import { Workspace } from '../workspace/workspace.ts';

interface Written {
  /** `null` when nothing was written. */
  subject: string | null;
}

/** Lets the loop write its own files into the checkout, and commits them. `write` must be safe to repeat. */
export async function writeAndCommit<T extends Written>(
  launch: Launch,
  { iteration, step }: { iteration: number; step: string },
  write: (provenance: Provenance) => T,
): Promise<T> {
  const workspace = new Workspace(launch);
  // After a crash here, half-written files must not count as user edits.
  const marker = runPath(launch.runId, 'turns', launch.id, 'writing');
  const resumed = existsSync(marker) && (await isOnBranch(workspace.checkout));
  if (!resumed) await workspace.commitUserEdits(iteration);
  // Throws if the checkout was deleted, since writing would partly recreate it.
  gitDirOf(launch.dir);
  writeWhole(marker, step, { durable: true });

  const { checkout } = workspace;
  const written = write({ at: Date.now(), branch: checkout.branch, commit: await loopHead(checkout) });
  const subject = written.subject ?? (resumed ? 'Apply the changed config' : null);
  if (subject) await commitOwn(checkout, { iteration, step, subject, paths: ['.ouroboros', checkout.charterPath] });
  rmSync(marker);
  return written;
}
