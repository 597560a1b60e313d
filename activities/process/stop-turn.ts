import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, type ProcessIdentity, signalProcess } from '../store/process-identity.ts';
import { findMembers, killAll, type ProcessTree, TERM_GRACE_MS } from './process-tree.ts';
import { END_SIGNAL, type TurnState } from './turn.ts';
import { readHeartbeat, readOwner, readResult, readTurn, writeHeartbeat, writeOwner } from './turn-folder.ts';

const SUPERVISOR_TIMEOUT_MS = TERM_GRACE_MS + 8000;
const POLL_MS = 20;

/**
 * Ends a turn and all that it started, whatever became of its supervisor, or keeps it from ever starting.
 * What a finished turn kept running on purpose is left alone, unless `background` is set.
 * `survivors` says whether there was anything to end.
 */
export async function endTurn(folder: string, { background = false } = {}): Promise<{ survivors: boolean }> {
  if (!readOwner(folder)) writeOwner(folder, { kind: 'withdrawn', startedAt: Date.now() });
  const owner = readOwner(folder);
  const isKept = !background && readResult(folder)?.keptBackground;
  if (owner?.kind !== 'supervised' || isKept) return { survivors: false };

  const { supervisor, marker } = owner;
  const tree: ProcessTree = { supervisor, marker, members: readHeartbeat(folder)?.processes ?? [], session: null };
  const survivors = findMembers(tree).length > 0;
  await stopSupervisor(supervisor, folder);
  await killAll(() => findMembers(tree));
  if (survivors) noteLastSeen(folder);
  return { survivors };
}

/** Records that a turn with no result ran until now, so that its edits are not attributed to the user. */
export function noteLastSeen(folder: string): void {
  if (readResult(folder) || !readOwner(folder)) return;
  try {
    writeHeartbeat(folder, { progress: null, processes: [], ...readHeartbeat(folder), at: Date.now() });
  } catch {
    // The disk is full, and the last heartbeat stays.
  }
}

/** Has the supervisor end the turn, so that there is a result. One that does not is killed, and its turn is lost. */
async function stopSupervisor(supervisor: ProcessIdentity, folder: string): Promise<void> {
  // Counted in polls, so that time asleep does not count.
  for (let waited = 0; !readResult(folder) && isRunning(supervisor); waited += POLL_MS) {
    if (waited === 0) signalProcess(supervisor, END_SIGNAL);
    if (waited > SUPERVISOR_TIMEOUT_MS + TERM_GRACE_MS) return;
    signalProcess(supervisor, waited < SUPERVISOR_TIMEOUT_MS ? 'SIGCONT' : 'SIGKILL');
    await sleep(POLL_MS);
  }
}

/** A supervisor may have outlived its last heartbeat by this much. */
const HEARTBEAT_SLACK_MS = 1500;

/** Makes sure that nothing of a turn runs any more. `endedAt` is when the tree stopped being the turn's. */
export async function stopTurn(folder: string): Promise<{ state: TurnState; endedAt: number }> {
  const { survivors } = readTurn(folder).kind === 'finished' ? { survivors: false } : await endTurn(folder);
  const state = readTurn(folder);
  if (state.kind === 'finished') return { state, endedAt: state.result.endedAt };
  const lastAlive = state.kind === 'lost' && !survivors ? state.lastSeenAt + HEARTBEAT_SLACK_MS : Infinity;
  return { state, endedAt: Math.min(Date.now(), lastAlive) };
}
