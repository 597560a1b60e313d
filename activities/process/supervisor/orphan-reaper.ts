import { spawn } from 'node:child_process';
import { endTurn, noteLastSeen } from '../stop-turn.ts';
import { readOwner } from '../turn-folder.ts';

/**
 * Leaves a shell that waits for this process to be killed, and then runs this program on the folder, to `clearUp`.
 * With the worker down too, the agent would otherwise go on editing with no timeout and no witness.
 */
export function startOrphanReaper(folder: string): void {
  const program = [process.execPath, ...process.argv.slice(1, 2), folder];
  const reaper = spawn('/bin/sh', ['-c', 'read -r _; exec "$@"', 'ouroboros-deputy', ...program], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without one, the worker clears up when it next looks.
  reaper.on('error', () => {});
  process.on('exit', () => reaper.kill('SIGKILL'));
}

/** Ends what is left of a turn whose supervisor has just been killed. */
export async function reapOrphans(folder: string): Promise<void> {
  noteLastSeen(folder);
  if (readOwner(folder)) await endTurn(folder);
}
