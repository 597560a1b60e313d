import type { Progress } from '../../harness/adapter.ts';
import { type Family, findMembers } from '../family.ts';
import { readClaim, writePulse } from '../folder.ts';

const PULSE_MS = 1000;

/** Running `ps` costs far more than reading `/proc`. */
const PULSES_PER_CENSUS = process.platform === 'linux' ? 1 : 3;

export interface PulseWriter {
  /** Writes when a pulse is due, and at once for a new session: it is what a lost turn is resumed by. */
  offer(awakeMs: number, progress: Progress): void;
  write(progress: Progress | null): void;
}

export function pulseWriter(folder: string, family: Family): PulseWriter {
  let dueAt = PULSE_MS / 4;
  let pulses = 0;
  let session: string | null = null;
  const write = (progress: Progress | null): void => {
    try {
      // Writing would bring a deleted folder back.
      if (readClaim(folder)) writePulse(folder, { at: Date.now(), progress, processes: family.members });
    } catch {
      // The disk is full. The next pulse says it all again.
    }
  };
  return {
    write,
    offer(now, progress) {
      if (now >= dueAt) {
        dueAt = now + PULSE_MS;
        if (pulses++ % PULSES_PER_CENSUS === 0) findMembers(family);
      } else if (progress.session === session) return;
      session = progress.session;
      write(progress);
    },
  };
}
