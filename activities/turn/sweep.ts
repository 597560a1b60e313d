import { setTimeout as sleep } from 'node:timers/promises';
import { type ProcessIdentity, signalProcess } from './identity.ts';

/** How long a process has, after SIGTERM, to end by itself. */
export const TERM_GRACE_MS = 2000;

/** One that outlasts SIGKILL this long is root's, or stuck in the kernel, and must not hold up the run. */
const KILL_PATIENCE_MS = 2000;

/** Ends processes until `find` finds none, since they may start others as they go. */
export async function sweep(find: () => ProcessIdentity[]): Promise<void> {
  const asked = new Set<number>();
  const began = performance.now();
  const giveUpAt = began + TERM_GRACE_MS + KILL_PATIENCE_MS;
  let kills = 0;
  for (let found = find(), pause = 2; found.length > 0; found = find(), pause = Math.min(pause * 2, 100)) {
    if (performance.now() - began >= TERM_GRACE_MS) {
      for (const member of found) signalProcess(member, 'SIGKILL');
      // Counted too, because a machine that slept wakes with the time used up and nothing killed.
      if (++kills > 10 && performance.now() > giveUpAt) return;
    } else {
      for (const member of found.filter(({ pid }) => !asked.has(pid))) {
        asked.add(member.pid);
        signalProcess(member, 'SIGTERM');
        signalProcess(member, 'SIGCONT');
      }
    }
    await sleep(pause);
  }
}
