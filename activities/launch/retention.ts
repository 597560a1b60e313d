// Removes the files that a run's iterations leave, once they are older than its `retention`.

import { randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { heldIterations } from '../../core/journal/select.ts';
import { hasEnvironment } from '../store/environment.ts';
import { listFolder } from '../store/files.ts';
import { forgetJournal, journalPath, originalsPath, readView } from '../store/journal.ts';
import { type Launch, runPath, turnFolder } from '../store/launch.ts';
import { lockLaunch } from '../workspace/locks.ts';
import { sandboxFolder } from '../workspace/sandbox/request.ts';
import { removeFolder, SET_ASIDE } from '../workspace/sandbox/turn.ts';

/** The time before which the run's files have expired, or `null` if none may go. */
export function expiryOf({ config, task }: Launch, now: number): number | null {
  return config.retention === null || (task && mayBeMerged(task)) ? null : now - config.retention;
}

/** A backlog reads the reports of all of a task's iterations when it merges the task, in this launch or a later one. */
function mayBeMerged({ id, runId }: NonNullable<Launch['task']>): boolean {
  const state = readView(runId)?.tasks.find((task) => task.id === id)?.state;
  return hasEnvironment(runId) || state === 'queued' || state === 'running';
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
    const old = (isInUse ? ofEndedIterations(names) : names).map((name) => join(folder, name)).filter(isExpired);
    const expired = old.filter((path) => !isOfHeldWork(runId, path) && !hasSetAsideFiles(path));
    // An empty folder may be that of a launch which is just starting.
    const isAll = !isInUse && expired.length === names.length && (names.length > 0 || isExpired(folder));
    for (const path of isAll ? [folder] : expired) await removeFolder(path);
  }
  if (!isOpen && isExpired(journalPath(runId))) await removeSharedFiles(launch, isExpired);
  if (!isOpen) forgetJournal(runId);
}

/** The critic that reviews it, however much later, is given its actor's report. */
function isOfHeldWork(runId: string, path: string): boolean {
  const view = readView(runId);
  return view !== null && heldIterations(view).some(({ n }) => n === iterationOf(basename(path)));
}

/** What the sandbox moved out of the checkout may be the user's only copy. */
function hasSetAsideFiles(path: string): boolean {
  return ['', ...listFolder(path)].some((name) => existsSync(join(path, name, SET_ASIDE)));
}

function iterationOf(name: string): number {
  return Number(/^(\d+)-/.exec(name)?.[1]);
}

/**
 * A turn's folder is named after its iteration. However long a run waits, it may read those of the iteration in
 * flight again. The baseline of the next can already be there, so the latest two stay.
 */
function ofEndedIterations(names: string[]): string[] {
  const latest = names.reduce((most, name) => Math.max(most, iterationOf(name) || 0), 0);
  return names.filter((name) => iterationOf(name) < latest - 1);
}

/** What all launches of a run use. The lock keeps a new one from starting meanwhile. */
async function removeSharedFiles({ runId, run }: Launch, isExpired: (path: string) => boolean): Promise<void> {
  const folders = [originalsPath(runId), sandboxFolder(runId)].filter(isExpired);
  if (folders.length === 0) return;
  const { heldBy, handOver } = lockLaunch({ runId, id: randomUUID(), run, dir: runPath(runId) });
  try {
    if (!heldBy) for (const folder of folders) await removeFolder(folder);
  } finally {
    handOver();
  }
}
