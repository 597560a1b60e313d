import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessIdentity } from '../store/process-identity.ts';
import { isRunning, signalProcess } from '../store/process-identity.ts';
import { NO_TURN, type ProcessRow, processesSince } from './process-table.ts';

/** What proves a process to be a turn's. Tools leave the agent's group, and some clear their environment. */
export interface ProcessTree {
  supervisor: ProcessIdentity;
  marker: string;
  /** The members at the last scan. */
  members: ProcessIdentity[];
  /** The agent's session. Only its live supervisor knows that the id has not been reused. */
  session: number | null;
}

/** Finds, and remembers, the processes that are marked or already known, with their children and their sessions. */
export function findMembers(tree: ProcessTree, wanted = (_: ProcessRow): boolean => true): ProcessIdentity[] {
  const { marker, session } = tree;
  const known = new Map(tree.members.map(({ pid, started }) => [pid, started]));
  const rows = readTable(tree).filter(
    ({ identity, markers }) => identity.pid !== process.pid && markers.at(-1) !== NO_TURN,
  );
  const isProven = ({ identity, markers, leader }: ProcessRow): boolean =>
    markers.includes(marker) || known.get(identity.pid) === identity.started || leader === session;

  // A set's iterator also visits what is added during the loop.
  const members = new Set(rows.filter(isProven));
  for (const { identity } of members) {
    for (const row of rows) if (row.parent === identity.pid || row.leader === identity.pid) members.add(row);
  }
  tree.members = [...members].map(({ identity }) => identity);
  return [...members].filter(wanted).map(({ identity }) => identity);
}

/** While the table of processes cannot be read, the known members stand in for it, and the turn goes on. */
function readTable({ supervisor, members }: ProcessTree): ProcessRow[] {
  try {
    return processesSince(supervisor);
  } catch {
    return members.filter(isRunning).map((identity) => ({ identity, parent: 0, leader: 0, markers: [] }));
  }
}

/** How long a process has, after SIGTERM, to end by itself. */
export const TERM_GRACE_MS = 2000;

/** A process that survives SIGKILL this long is root's, or stuck in the kernel, and must not hold up the run. */
const KILL_TIMEOUT_MS = 2000;

/** Ends processes until `find` finds none, since they may start others as they go. */
export async function killAll(find: () => ProcessIdentity[]): Promise<void> {
  const terminated = new Set<number>();
  let graceBegan: number | null = null;
  let kills = 0;
  for (let found = find(), pause = 2; found.length > 0; found = find(), pause = Math.min(pause * 2, 100)) {
    const waited = graceBegan === null ? 0 : performance.now() - graceBegan;
    if (waited >= TERM_GRACE_MS) {
      for (const member of found) signalProcess(member, 'SIGKILL');
      // Tries are counted too: after a suspend, the time is up before anything was killed.
      if (++kills > 10 && waited > TERM_GRACE_MS + KILL_TIMEOUT_MS) return;
    } else {
      for (const member of found.filter(({ pid }) => !terminated.has(pid))) {
        terminated.add(member.pid);
        signalProcess(member, 'SIGTERM');
        signalProcess(member, 'SIGCONT');
      }
      // Only now, since the first scan can take longer than the grace on a busy machine.
      graceBegan ??= performance.now();
    }
    await sleep(pause);
  }
}
