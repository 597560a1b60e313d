import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { digest } from './digest.ts';
import { hasEnvironment } from './environment.ts';
import { listFolder } from './files.ts';
import { homeFolder, homePath } from './home.ts';
import { readView } from './journal.ts';
import { type Launch, readLaunch } from './launch.ts';
import { machineId } from './machine-id.ts';

/** A run is one name, in one checkout, on one machine. */
export function runIdOf(origin: string, run: string): string {
  return idIn(`${machineId()}\0${origin}`, run);
}

/** On a pool it is one name in one repository, whichever pool or machine serves it: it has only one branch there. */
export function poolRunIdOf(repo: string, run: string): string {
  return idIn(repo.replace(/(\.git)?\/?$/, ''), run);
}

export function workflowIdOf(runId: string): string {
  return `ouroboros-${runId}`;
}

export function runIdIn(workflowId: string): string {
  return workflowId.slice(workflowIdOf('').length);
}

/** An id that sorts by time. */
export function newLaunchId(): string {
  return `${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}-${randomBytes(2).toString('hex')}`;
}

/** The latest launch of every run in this home, newest first. */
export function allRuns(): Launch[] {
  return launchesOf(listFolder(homePath('runs')));
}

/** Runs that have not been closed. It reads no journal, so it is cheap enough to poll. */
export function liveRuns(): Launch[] {
  return launchesOf(listFolder(homePath('runs')).filter(hasEnvironment));
}

function launchesOf(runIds: string[]): Launch[] {
  return runIds.flatMap((runId) => readLaunch(runId) ?? []).sort((a, b) => b.startedAt - a.startedAt);
}

function idIn(place: string, run: string): string {
  const name =
    run
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-')
      .slice(0, 40) ?? 'run';
  return `${name}-${digest(`${place}\0${run}`, 10)}`;
}

/** Launched, and not stopped. A closed run has no environment, so its journal, which may be long, is not read. */
export function isLive({ runId }: Launch): boolean {
  return hasEnvironment(runId) && readView(runId)?.stopped === null;
}

/**
 * A real path, as git reports it and as locks are keyed. Many builds fail under a path with a space, which the default
 * home has on macOS, so a new worktree then goes where Linux has it.
 */
export function worktreePath(runId: string): string {
  const inHome = realpathSync(homeFolder('worktrees'));
  const outside = join(homedir(), '.local', 'state', 'ouroboros', 'worktrees');
  if (!/\s/.test(inHome) || /\s/.test(outside) || existsSync(join(inHome, runId))) return join(inHome, runId);
  mkdirSync(outside, { recursive: true, mode: 0o700 });
  return join(realpathSync(outside), runId);
}
