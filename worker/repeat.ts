import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../core/errors.ts';
import { log } from './log.ts';

/** Runs one round after another in the background, with a pause before each. `lateMs` is by how much the pause ran over. */
export async function repeat(
  round: (lateMs: number) => Promise<void>,
  pauseMs: number,
  firstPauseMs = pauseMs,
): Promise<never> {
  for (let ms = firstPauseMs; ; ms = pauseMs) {
    const due = Date.now() + ms;
    await sleep(ms, null, { ref: false });
    await round(Date.now() - due).catch((error) =>
      log('warn', 'A background task failed', { error: messageOf(error) }),
    );
  }
}
