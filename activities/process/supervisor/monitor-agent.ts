import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify, isRunning } from '../../store/process-identity.ts';
import { findMembers, killAll, type ProcessTree } from '../process-tree.ts';
import type { Exit, Order, Progress, Reducer } from '../turn.ts';
import { FILES, readOwner, writeHeartbeat } from '../turn-folder.ts';
import type { Ending, Interruption } from './ending.ts';
import { readOutput } from './read-output.ts';
import type { AgentProcess } from './spawn-agent.ts';
import { keepOpen } from './spawn-agent.ts';
import type { Clock } from './timeouts.ts';
import { deadlinesOf } from './timeouts.ts';

const TICK_MS = 100;

/** Only an agent that cannot be killed has not exited after the sweep. */
const EXIT_PATIENCE_MS = 1000;

/** A turn that this process has claimed. */
export interface Turn extends Order {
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

/** Stays with a running agent until the turn is over, its processes are gone and its output is read. */
export async function monitorAgent(turn: Turn, agent: AgentProcess, reducer: Reducer): Promise<MonitoredAgent> {
  const { folder, spec, tree, clock, interruption } = turn;
  const leader = identify(agent.pid);
  tree.members = leader ? [leader] : [];
  tree.session = agent.pid;

  const deadlines = deadlinesOf(spec);
  const heartbeat = heartbeatWriter(folder, tree);
  let end = (_: Ending): void => {};
  const over = new Promise<Ending>((resolve) => {
    end = resolve;
  });
  const review = (heard: boolean): void => {
    const { awakeMs } = clock();
    const progress = reducer.progress();
    const ending = deadlines(awakeMs, progress, heard);
    if (ending) end(ending);
    heartbeat.offer(awakeMs, progress);
  };
  const drain = readOutput(agent, folder, reducer, () => review(true));
  const ticker = setInterval(() => {
    if (existsSync(join(folder, FILES.claim))) review(false);
    else end({ kind: 'abandoned' });
  }, TICK_MS);
  void agent.exited.then(() => end({ kind: 'done' }));

  const first = await Promise.race([over, interruption.ending]);
  // Asked now, for some CLIs answer the signal that ends them with a result of sorts.
  const ending: Ending = first.kind !== 'mustEnd' && reducer.progress().answered ? { kind: 'done' } : first;

  // A turn that did not end well keeps nothing: its tools may be what hung, and may still be editing.
  const keptBackground = spec.keepBackground && first.kind === 'done';
  if (!keptBackground) await killAll(() => findMembers(tree));
  // A CLI that lingers is ended, launcher and all. Its tools have sessions of their own.
  else if (leader && isRunning(leader)) await killAll(() => findMembers(tree, (row) => row.leader === agent.pid));
  await drain();
  const exit = await Promise.race([
    agent.exited,
    sleep(EXIT_PATIENCE_MS, { code: null, signal: null, at: Date.now() }),
  ]);
  clearInterval(ticker);
  if (keptBackground) for (const pipe of [agent.stdout, agent.stderr]) keepOpen(pipe);
  heartbeat.write(reducer.progress());
  return { ending, exit, keptBackground };
}

const HEARTBEAT_MS = 1000;

/** Running `ps` costs far more than reading `/proc`. */
const HEARTBEATS_PER_SCAN = process.platform === 'linux' ? 1 : 3;

export interface HeartbeatWriter {
  /** Writes when a pulse is due, and at once for a new session: it is what a lost turn is resumed by. */
  offer(awakeMs: number, progress: Progress): void;
  write(progress: Progress | null): void;
}

export function heartbeatWriter(folder: string, tree: ProcessTree): HeartbeatWriter {
  let dueAt = HEARTBEAT_MS / 4;
  let count = 0;
  let session: string | null = null;
  const write = (progress: Progress | null): void => {
    try {
      // Writing would bring a deleted folder back.
      if (readOwner(folder)) writeHeartbeat(folder, { at: Date.now(), progress, processes: tree.members });
    } catch {
      // The disk is full. The next pulse says it all again.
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
