import { uptime } from 'node:os';
import { formatSpan } from '../../../core/text.ts';
import type { Progress, TurnSpec } from '../turn.ts';
import type { Ending } from './ending.ts';

/** How long a CLI that has answered gets to save its session and exit. */
const ANSWER_GRACE_MS = 3000;

/** Says whether the turn must end now. `hasOutput`: it has just printed something. */
export type Timeouts = (awakeMs: number, progress: Progress, hasOutput: boolean) => Ending | null;

export function timeoutsOf({ timeoutMs, idleTimeoutMs }: TurnSpec): Timeouts {
  let activeAt = 0;
  let answeredAt: number | null = null;
  return (now, progress, hasOutput) => {
    if (hasOutput || progress.toolRunning) activeAt = now;
    answeredAt = progress.answered ? (answeredAt ?? now) : null;

    if (progress.mustEnd) return { kind: 'mustEnd' };
    if (answeredAt !== null) return now - answeredAt >= ANSWER_GRACE_MS ? { kind: 'done' } : null;
    if (now >= timeoutMs) return timeout('turn', `The turn was still running after ${formatSpan(timeoutMs)}.`);
    if (idleTimeoutMs !== null && now - activeAt >= idleTimeoutMs) {
      return timeout('idle', `The agent printed nothing and ran no tool for ${formatSpan(idleTimeoutMs)}.`);
    }
    return null;
  };
}

function timeout(cause: 'turn' | 'idle', detail: string): Ending {
  return { kind: 'failed', failure: { kind: 'timeout', cause, detail } };
}

/** The clock is read several times a second, so a longer gap means that this process was not running. */
const GAP_MS = 1500;

export type Clock = () => { awakeMs: number; asleepMs: number };

/** Splits the time since it was made into awake and asleep. It never looks at the wall clock, which can be set. */
export function awakeClock(): Clock {
  let last = readClocks();
  let awakeMs = 0;
  let asleepMs = 0;
  return () => {
    const now = readClocks();
    const ran = now.monotonic - last.monotonic;
    // A frozen process sees the gap on both clocks. On Linux, only the uptime runs on through a suspend.
    const gap = Math.max(ran, now.uptime - last.uptime);
    if (gap > GAP_MS) asleepMs += Math.round(gap);
    else awakeMs += ran;
    last = now;
    return { awakeMs, asleepMs };
  };
}

function readClocks(): { monotonic: number; uptime: number } {
  return { monotonic: performance.now(), uptime: uptime() * 1000 };
}
