import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, type ProcessIdentity, signalProcess } from '../store/process-identity.ts';
import { findMembers, killAll, type ProcessTree, TERM_GRACE_MS } from './process-tree.ts';
import { END_SIGNAL } from './turn.ts';
import { readConclusion, readHeartbeat, readOwner, writeHeartbeat, writeOwner } from './turn-folder.ts';

const SUPERVISOR_PATIENCE_MS = TERM_GRACE_MS + 8000;
const POLL_MS = 20;

/**
 * Ends a turn and all that it started, whatever became of its supervisor, or keeps it from ever starting.
 * What a finished turn kept running on purpose is spared, unless `background` is set.
 * `survivors` says whether there was anything to end.
 */
export async function endTurn(folder: string, { background = false } = {}): Promise<{ survivors: boolean }> {
  if (!readOwner(folder)) writeOwner(folder, { kind: 'withdrawn', startedAt: Date.now() });
  const owner = readOwner(folder);
  const spared = !background && readConclusion(folder)?.keptBackground;
  if (owner?.kind !== 'supervised' || spared) return { survivors: false };

  const { supervisor, marker } = owner;
  const tree: ProcessTree = { supervisor, marker, members: readHeartbeat(folder)?.processes ?? [], session: null };
  const survivors = findMembers(tree).length > 0;
  await dismiss(supervisor, folder);
  await killAll(() => findMembers(tree));
  if (survivors) noteLastSeen(folder);
  return { survivors };
}

/** Says that a turn with no result was at work until now, so that what it wrote is not taken for a person's. */
export function noteLastSeen(folder: string): void {
  if (readConclusion(folder) || !readOwner(folder)) return;
  try {
    writeHeartbeat(folder, { progress: null, processes: [], ...readHeartbeat(folder), at: Date.now() });
  } catch {
    // The disk is full, and the last pulse must do.
  }
}

/** Has the supervisor end the turn, so that there is a result. One that does not is killed, and its turn is lost. */
async function dismiss(supervisor: ProcessIdentity, folder: string): Promise<void> {
  // Counted in polls, so that time asleep is not held against it.
  for (let waited = 0; !readConclusion(folder) && isRunning(supervisor); waited += POLL_MS) {
    if (waited === 0) signalProcess(supervisor, END_SIGNAL);
    if (waited > SUPERVISOR_PATIENCE_MS + TERM_GRACE_MS) return;
    signalProcess(supervisor, waited < SUPERVISOR_PATIENCE_MS ? 'SIGCONT' : 'SIGKILL');
    await sleep(POLL_MS);
  }
}
