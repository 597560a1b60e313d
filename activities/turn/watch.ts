import { type FSWatcher, watch } from 'node:fs';
import { FILES } from './folder.ts';
import { renewSpare } from './spare.ts';
import type { TurnState } from './spec.ts';
import { readTurn } from './state.ts';

/** No file changes when a supervisor dies, and some file systems report no changes at all. */
const POLL_MS = 250;

/** Waits for a started turn to finish or be lost. An abort rejects with its reason, and the agent runs on. */
export async function watchTurn(
  folder: string,
  signal: AbortSignal,
): Promise<Extract<TurnState, { kind: 'finished' | 'lost' }>> {
  let wake = (): void => {};
  const look = (): void => wake();
  const watcher = watchForResult(folder, look);
  const poll = setInterval(look, POLL_MS);
  signal.addEventListener('abort', look);
  try {
    for (;;) {
      signal.throwIfAborted();
      const state = readTurn(folder);
      if (state.kind === 'absent') throw new Error(`No turn is in ${folder}: it was never started, or was deleted.`);
      if (state.kind !== 'running') return state;
      renewSpare();
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  } finally {
    watcher?.close();
    clearInterval(poll);
    signal.removeEventListener('abort', look);
  }
}

function watchForResult(folder: string, notify: () => void): FSWatcher | null {
  try {
    return watch(folder, (_, name) => name === FILES.result && notify()).on('error', notify);
  } catch {
    // The system has run out of watches; the poll will do.
    return null;
  }
}
