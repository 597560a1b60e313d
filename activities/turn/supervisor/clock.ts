import { uptime } from 'node:os';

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
