import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Exit, Reducer } from '../../harness/adapter.ts';
import { type Family, findMembers } from '../family.ts';
import { FILES } from '../folder.ts';
import { identify, isRunning } from '../identity.ts';
import type { Order } from '../spec.ts';
import { sweep } from '../sweep.ts';
import type { AgentProcess } from './agent.ts';
import type { Clock } from './clock.ts';
import { deadlinesOf } from './deadlines.ts';
import type { Ending } from './ending.ts';
import type { Interruption } from './interruption.ts';
import { pulseWriter } from './pulse.ts';
import { keepOpen } from './stdio.ts';
import { readOutput } from './streams.ts';

const TICK_MS = 100;

/** Only an agent that cannot be killed has not exited after the sweep. */
const EXIT_PATIENCE_MS = 1000;

/** A turn that this process has claimed. */
export interface Turn extends Order {
  startedAt: number;
  family: Family;
  clock: Clock;
  interruption: Interruption;
}

export interface Attended {
  ending: Ending;
  exit: Exit;
  keptBackground: boolean;
}

/** Stays with a running agent until the turn is over, its processes are gone and its output is read. */
export async function attend(turn: Turn, agent: AgentProcess, reducer: Reducer): Promise<Attended> {
  const { folder, spec, family, clock, interruption } = turn;
  const leader = identify(agent.pid);
  family.members = leader ? [leader] : [];
  family.session = agent.pid;

  const deadlines = deadlinesOf(spec);
  const pulse = pulseWriter(folder, family);
  let end = (_: Ending): void => {};
  const over = new Promise<Ending>((resolve) => {
    end = resolve;
  });
  const review = (heard: boolean): void => {
    const { awakeMs } = clock();
    const progress = reducer.progress();
    const ending = deadlines(awakeMs, progress, heard);
    if (ending) end(ending);
    pulse.offer(awakeMs, progress);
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
  if (!keptBackground) await sweep(() => findMembers(family));
  // A CLI that lingers is ended, launcher and all. Its tools have sessions of their own.
  else if (leader && isRunning(leader)) await sweep(() => findMembers(family, (row) => row.leader === agent.pid));
  await drain();
  const exit = await Promise.race([
    agent.exited,
    sleep(EXIT_PATIENCE_MS, { code: null, signal: null, at: Date.now() }),
  ]);
  clearInterval(ticker);
  if (keptBackground) for (const pipe of [agent.stdout, agent.stderr]) keepOpen(pipe);
  pulse.write(reducer.progress());
  return { ending, exit, keptBackground };
}
