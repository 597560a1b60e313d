import { existsSync, rmSync } from 'node:fs';
import type { Cursor } from '../../core/alerts/due.ts';
import type { Outbox } from '../../core/alerts/outbox.ts';
import type { Environment } from './environment.ts';
import { listFolder, readJson, writeJson } from './files.ts';
import { homePath } from './home.ts';
import { type Launch, runPath } from './launch.ts';

/** Each launch has a watch of its own, so that its last digest can go out after the next has begun. */
export type Watched = Pick<Launch, 'runId' | 'id'>;

export interface WatchState {
  version: 1;
  cursor: Cursor;
  outbox: Outbox;
  /** Why the last try failed, or `null` if it did not. */
  failure: string | null;
  /** The service that said the address is no good. Nothing is sent to it until it is set again. */
  gone: string | null;
}

/** The launches that are watched: those whose variables are still kept. It is cheap enough to poll. */
export function watches(): Watched[] {
  return listFolder(homePath('runs')).flatMap(watchesOf);
}

/** Keeps the variables, readable by their owner alone, until the last message has had its chance. */
export function keepVariables(watched: Watched, variables: Environment): void {
  writeJson(watchPath(watched, 'variables'), { version: 1, variables }, { durable: true });
}

export function keptVariables(watched: Watched): Environment | null {
  return readJson<{ variables: Environment }>(watchPath(watched, 'variables'))?.variables ?? null;
}

/** What must be redacted from a run's text besides its environment, since it may have come from `.env`. */
export function alertSecrets(runId: string): Environment[] {
  return watchesOf(runId).map((watched) => keptVariables(watched) ?? {});
}

export function removeVariables(watched: Watched): void {
  rmSync(watchPath(watched, 'variables'), { force: true });
}

export function readWatch(watched: Watched): WatchState | null {
  return readJson<WatchState>(watchPath(watched, 'state'));
}

export function writeWatch(watched: Watched, state: WatchState): void {
  writeJson(watchPath(watched, 'state'), state, { durable: true });
}

export function watchPath({ runId, id }: Watched, part: 'variables' | 'state' | 'lock'): string {
  return runPath(runId, 'alerts', part, part === 'lock' ? id : `${id}.json`);
}

function watchesOf(runId: string): Watched[] {
  const folder = runPath(runId, 'alerts', 'variables');
  // Most runs have no such folder, and looking costs far less than an error does.
  const files = existsSync(folder) ? listFolder(folder) : [];
  return files.filter((file) => file.endsWith('.json')).map((file) => ({ runId, id: file.replace(/\.json$/, '') }));
}
