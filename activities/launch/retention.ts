// Removes the files that a run's iterations leave, once they are older than its `retention`.

import { randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hasEnvironment } from '../store/environment.ts';
import { listFolder } from '../store/files.ts';
import { forgetJournal, journalPath, originalsPath } from '../store/journal.ts';
import { type Launch, runPath, turnFolder } from '../store/launch.ts';
import { lockLaunch } from '../workspace/locks.ts';
import { sandboxFolder } from '../workspace/sandbox/request.ts';
import { removeFolder } from '../workspace/sandbox/turn.ts';

/** The time before which the run's files have expired, or `null` if none may go. */
export function expiryOf({ config, task }: Launch, now: number): number | null {
  // A backlog reads the reports of all of a task's iterations when it merges the task.
  if (config.retention === null || (task && hasEnvironment(task.runId))) return null;
  return now - config.retention;
}

/** Worktrees and jobs' outputs may hold the user's work, so only `clean` removes those. */
export async function removeExpiredFiles(launch: Launch, now: number): Promise<void> {
  const expiry = expiryOf(launch, now);
  if (expiry === null) return;
  const isExpired = (path: string): boolean => (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? now) < expiry;
  const { runId } = launch;
  const isOpen = hasEnvironment(runId);
  for (const id of listFolder(runPath(runId, 'turns'))) {
    const folder = turnFolder(launch, id);
    if (folder === originalsPath(runId)) continue;
    const names = listFolder(folder);
    const isInUse = isOpen && id === launch.id;
    const expired = (isInUse ? ofEndedIterations(names) : names).map((name) => join(folder, name)).filter(isExpired);
    // An empty folder may be that of a launch which is just starting.
    const isAll = !isInUse && expired.length === names.length && (names.length > 0 || isExpired(folder));
    for (const path of isAll ? [folder] : expired) await removeFolder(path);
  }
  if (!isOpen && isExpired(journalPath(runId))) await removeSharedFiles(launch);
}

/**
 * A turn's folder is named after its iteration. However long a run waits, it may read those of the iteration in
 * flight again. The baseline of the next can already be there, so the latest two stay.
 */
function ofEndedIterations(names: string[]): string[] {
  const iterationOf = (name: string): number => Number(/^(\d+)-/.exec(name)?.[1]);
  const latest = names.reduce((most, name) => Math.max(most, iterationOf(name) || 0), 0);
  return names.filter((name) => iterationOf(name) < latest - 1);
}

/** What all launches of a run use. The lock keeps a new one from starting meanwhile. */
async function removeSharedFiles({ runId, run }: Launch): Promise<void> {
  const folders = [originalsPath(runId), sandboxFolder(runId)].filter((folder) => existsSync(folder));
  if (folders.length === 0) return;
  const { heldBy, handOver } = lockLaunch({ runId, id: randomUUID(), run, dir: runPath(runId) });
  try {
    if (!heldBy) for (const folder of folders) await removeFolder(folder);
  } finally {
    handOver();
    forgetJournal(runId);
  }
}
