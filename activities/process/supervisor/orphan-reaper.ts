import { spawn } from 'node:child_process'; // execa would add 20 ms to the supervisor's start.
import { endTurn, noteLastSeen } from '../stop-turn.ts';
import { readOwner } from '../turn-folder.ts';

/**
 * Leaves a shell that waits for this process to be killed, and then runs this program on the folder, to `reapOrphans`.
 * With the worker down too, the agent would otherwise go on editing unmonitored, with no timeout.
 */
export function startOrphanReaper(folder: string): void {
  const program = [process.execPath, ...process.argv.slice(1, 2), folder];
  const reaper = spawn('/bin/sh', ['-c', 'read -r _; exec "$@"', 'ouroboros-reaper', ...program], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without a reaper, the worker cleans up when it finds the turn lost.
  reaper.on('error', () => {});
  process.on('exit', () => reaper.kill('SIGKILL'));
}

/** Ends what is left of a turn whose supervisor has just been killed. */
export async function reapOrphans(folder: string): Promise<void> {
  noteLastSeen(folder);
  if (readOwner(folder)) await endTurn(folder);
}
