import { readFileSync } from 'node:fs';

/** Linux reports CPU time to programs in hundredths of a second. */
const TICK_MS = 10;

/** In megabytes. PSS divides each shared page among the processes that share it. */
export function memoryOf(pid) {
  const text = readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8');
  const field = (name) => (Number(new RegExp(`^${name}: +(\\d+) kB`, 'm').exec(text)[1]) * 1024) / 1e6;
  return { rss: field('Rss'), pss: field('Pss') };
}

/** CPU time so far of each of the host's processes, and of the children of theirs that have ended. */
export function cpuOf(pids) {
  const times = { children: 0 };
  for (const [name, pid] of Object.entries(pids)) {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
    const [user, system, childUser, childSystem] = fields.slice(11, 15).map((ticks) => ticks * TICK_MS);
    times[name] = user + system;
    times.children += childUser + childSystem;
  }
  return times;
}

/** What was spent between two readings of `cpuOf`, divided by `per`. */
export function cpuBetween(before, after, per) {
  return Object.keys(after).map((name) => [name, (after[name] - before[name]) / per]);
}
