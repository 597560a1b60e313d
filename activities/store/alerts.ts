import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { cursorSchema } from '../../core/alerts/due.ts';
import { outboxSchema } from '../../core/alerts/outbox.ts';
import { textOrNull } from '../../core/fields.ts';
import type { Environment } from './environment.ts';
import { listFolder } from './files.ts';
import { homePath } from './home.ts';
import { type Launch, runPath } from './launch.ts';
import { type Fallback, removeWithCopies } from './repair.ts';
import { readStored, writeStored } from './stored-file.ts';

/** Each launch has a watch of its own, so that its last digest can go out after the next has begun. */
export type Watched = Pick<Launch, 'runId' | 'id'>;

const watchStateSchema = z.object({
  cursor: cursorSchema,
  outbox: outboxSchema,
  /** Why the last try failed, or `null` if it did not. */
  failure: textOrNull,
  /** The service that rejected the address. Nothing is sent to it until it is set again. */
  gone: textOrNull,
});
export type WatchState = z.infer<typeof watchStateSchema>;
const variablesSchema = z.object({ variables: z.record(z.string(), z.string()) });

/** The launches that are watched: those whose variables are still kept. It is cheap enough to poll. */
export function watches(): Watched[] {
  return listFolder(homePath('runs')).flatMap(watchesOf);
}

/** Stores the variables, readable only by their owner, until the last message was attempted. */
export function keepVariables(watched: Watched, variables: Environment): void {
  writeStored(watchPath(watched, 'variables'), { variables });
}

export function keptVariables(watched: Watched): Environment | null {
  const fallback = (): Fallback => ({ text: null, effect: 'Its run sends no alerts until "ouroboros watch".' });
  return readStored(watchPath(watched, 'variables'), variablesSchema, fallback)?.variables ?? null;
}

/** What must be redacted from a run's text besides its environment, since it may have come from `.env`. */
export function alertSecrets(runId: string): Environment[] {
  return watchesOf(runId).map((watched) => keptVariables(watched) ?? {});
}

export function removeVariables(watched: Watched): void {
  removeWithCopies(watchPath(watched, 'variables'));
}

export function readWatch(watched: Watched): WatchState | null {
  return readStored(watchPath(watched, 'state'), watchStateSchema);
}

export function writeWatch(watched: Watched, state: WatchState): void {
  writeStored(watchPath(watched, 'state'), state);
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
