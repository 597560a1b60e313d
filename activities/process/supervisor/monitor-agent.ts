import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify, isRunning } from '../../store/process-identity.ts';
import { findMembers, killAll, type ProcessTree } from '../process-tree.ts';
import { insideMarker } from '../sandbox/sandboxed-turn.ts';
import type { Exit, Progress, Reducer, TurnJob } from '../turn.ts';
import { FILES, readOwner, writeHeartbeat } from '../turn-folder.ts';
import { limitDisk } from './disk-limit.ts';
import type { Ending, Interruption } from './ending.ts';
import { limitMemory } from './memory-limit.ts';
import { readOutput } from './read-output.ts';
import type { AgentProcess } from './spawn-agent.ts';
import { keepOpen } from './spawn-agent.ts';
import type { Clock } from './timeouts.ts';
import { timeoutsOf } from './timeouts.ts';

const TICK_MS = 100;

/** Only an agent that cannot be killed has not exited after `killAll`. */
const EXIT_TIMEOUT_MS = 1000;

/** A turn that this process owns. */
export interface Turn extends TurnJob {
  startedAt: number;
  tree: ProcessTree;
  clock: Clock;
  interruption: Interruption;
}

export interface MonitoredAgent {
  ending: Ending;
  exit: Exit;
  keptBackground: boolean;
}

/** Monitors a running agent until the turn is over, its processes are gone and its output is read. */
export async function monitorAgent(turn: Turn, agent: AgentProcess, reducer: Reducer): Promise<MonitoredAgent> {
  const { folder, spec, tree, clock, interruption } = turn;
  const leader = identify(agent.pid);
  tree.members = leader ? [leader] : [];
  tree.session = agent.pid;

  const timeouts = timeoutsOf(spec);
  const heartbeat = heartbeatWriter(folder, tree);
  let end = (_: Ending): void => {};
  const over = new Promise<Ending>((resolve) => {
    end = resolve;
  });
  const check = (hasOutput: boolean): void => {
    const { awakeMs } = clock();
    const progress = reducer.progress();
    const ending = timeouts(awakeMs, progress, hasOutput);
    if (ending) end(ending);
    heartbeat.offer(awakeMs, progress);
  };
  const drain = readOutput(agent, folder, reducer, () => check(true));
  const ticker = setInterval(() => {
    if (existsSync(join(folder, FILES.owner))) check(false);
    else end({ kind: 'abandoned' });
  }, TICK_MS);
  void agent.exited.then(() => end({ kind: 'done' }));
  const stopLimiting = spec.memoryMax ? limitMemory(tree, spec.memoryMax, end) : null;
  const stopGuarding = spec.guardsDisk ? limitDisk(spec.cwd, end) : null;

  const first = await Promise.race([over, interruption.ending]);
  stopLimiting?.();
  stopGuarding?.();
  // Read before the kill, since some CLIs print a result when they are signalled.
  const ending: Ending = first.kind !== 'mustEnd' && reducer.progress().answered ? { kind: 'done' } : first;

  // A turn that did not end well keeps nothing: its tools may be what hung, and may still be editing.
  const keptBackground = spec.keepBackground && !spec.sandbox && first.kind === 'done';
  // Ending the sandbox kills all that is in it at once, so the agent is first given its time to save the session.
  if (spec.sandbox) await killAll(() => findMembers(tree, (row) => row.markers.includes(insideMarker(tree.marker))));
  if (!keptBackground) await killAll(() => findMembers(tree));
  // A CLI that has not exited is ended, with its launcher. Its tools have sessions of their own.
  else if (leader && isRunning(leader)) await killAll(() => findMembers(tree, (row) => row.leader === agent.pid));
  await drain();
  const exit = await Promise.race([agent.exited, sleep(EXIT_TIMEOUT_MS, { code: null, signal: null, at: Date.now() })]);
  clearInterval(ticker);
  if (keptBackground) for (const pipe of [agent.stdout, agent.stderr]) keepOpen(pipe);
  heartbeat.write(reducer.progress());
  return { ending, exit, keptBackground };
}

const HEARTBEAT_MS = 1000;

/** Running `ps` costs far more than reading `/proc`. */
const HEARTBEATS_PER_SCAN = process.platform === 'linux' ? 1 : 3;

export interface HeartbeatWriter {
  /** Writes when a heartbeat is due, and at once for a new session id, which is needed to resume a lost turn. */
  offer(awakeMs: number, progress: Progress): void;
  write(progress: Progress | null): void;
}

export function heartbeatWriter(folder: string, tree: ProcessTree): HeartbeatWriter {
  let dueAt = HEARTBEAT_MS / 4;
  let count = 0;
  let session: string | null = null;
  const write = (progress: Progress | null): void => {
    try {
      // Writing would recreate a deleted folder.
      const owner = readOwner(folder);
      if (owner) writeHeartbeat(folder, { at: Date.now(), progress, processes: tree.members, owner });
    } catch {
      // The disk is full. The next heartbeat has the whole state again.
    }
  };
  return {
    write,
    offer(now, progress) {
      if (now >= dueAt) {
        dueAt = now + HEARTBEAT_MS;
        if (count++ % HEARTBEATS_PER_SCAN === 0) findMembers(tree);
      } else if (progress.session === session) return;
      session = progress.session;
      write(progress);
    },
  };
}
