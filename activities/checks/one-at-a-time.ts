// The checks of a backlog and of all its tasks run one at a time. Side by side, tests would fight over a port or a
// database, or pass against a neighbour's server, and a metric would measure its neighbours.

import { setTimeout as sleep } from 'node:timers/promises';
import { readTurn } from '../process/turn-folder.ts';
import { readText, writeWhole } from '../store/files.ts';
import { throwIfHalted } from '../store/halt.ts';
import { type Launch, runPath, turnFolder } from '../store/launch.ts';

const POLL_MS = 20;

/** For each backlog, the checks that this worker runs or waits for, in order of arrival. */
const queues = new Map<string, object[]>();

/** A check's place in the queue. For a run outside a backlog, both do nothing. */
interface Place {
  /** Resolves once the check with this turn id may start. */
  wait(turnId: string): Promise<void>;
  leave(): void;
}

export function placeInQueue(launch: Launch, signal: AbortSignal): Place {
  const backlog = launch.task?.runId ?? (launch.backlog && launch.runId);
  const self = {};
  const wait = async (turnId: string): Promise<void> => {
    if (!backlog) return;
    const queue = queues.get(backlog) ?? [];
    if (!queue.includes(self)) queues.set(backlog, [...queue, self]);
    for (; !isFirst(backlog, self); await sleep(POLL_MS, null, { signal })) throwIfHalted(launch);
    writeWhole(runPath(backlog, 'checking'), turnFolder(launch, turnId));
  };
  const leave = (): void => {
    if (backlog) leaveQueue(backlog, self);
  };
  return { wait, leave };
}

/** For a landing, which runs its hooks and checks by itself, also while the backlog is stopping. */
export async function betweenChecks<T>({ runId }: Launch, work: () => Promise<T>): Promise<T> {
  const self = {};
  queues.set(runId, [...(queues.get(runId) ?? []), self]);
  try {
    while (!isFirst(runId, self)) await sleep(POLL_MS);
    return await work();
  } finally {
    leaveQueue(runId, self);
  }
}

function isFirst(backlog: string, self: object): boolean {
  if (queues.get(backlog)?.[0] !== self) return false;
  // A check outlives its worker, so the last one to start is on the disk.
  const last = readText(runPath(backlog, 'checking'));
  return last === null || readTurn(last).kind !== 'running';
}

function leaveQueue(backlog: string, self: object): void {
  queues.set(backlog, queues.get(backlog)?.filter((other) => other !== self) ?? []);
}
