import { setTimeout as sleep } from 'node:timers/promises';
import { type Family, findMembers } from './family.ts';
import { readClaim, readConclusion, readPulse, writeClaim, writePulse } from './folder.ts';
import { isRunning, type ProcessIdentity, signalProcess } from './identity.ts';
import { END_SIGNAL } from './spec.ts';
import { sweep, TERM_GRACE_MS } from './sweep.ts';

const SUPERVISOR_PATIENCE_MS = TERM_GRACE_MS + 8000;
const POLL_MS = 20;

/**
 * Ends a turn and all that it started, whatever became of its supervisor, or keeps it from ever starting.
 * What a finished turn kept running on purpose is spared, unless `background` is set.
 * `survivors` says whether there was anything to end.
 */
export async function endTurn(folder: string, { background = false } = {}): Promise<{ survivors: boolean }> {
  if (!readClaim(folder)) writeClaim(folder, { kind: 'withdrawn', startedAt: Date.now() });
  const claim = readClaim(folder);
  const spared = !background && readConclusion(folder)?.keptBackground;
  if (claim?.kind !== 'supervised' || spared) return { survivors: false };

  const { supervisor, marker } = claim;
  const family: Family = { supervisor, marker, members: readPulse(folder)?.processes ?? [], session: null };
  const survivors = findMembers(family).length > 0;
  await dismiss(supervisor, folder);
  await sweep(() => findMembers(family));
  if (survivors) noteLastSeen(folder);
  return { survivors };
}

/** Says that a turn with no result was at work until now, so that what it wrote is not taken for a person's. */
export function noteLastSeen(folder: string): void {
  if (readConclusion(folder) || !readClaim(folder)) return;
  try {
    writePulse(folder, { progress: null, processes: [], ...readPulse(folder), at: Date.now() });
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
