import { randomUUID } from 'node:crypto';
import { closeLaunch } from '../../activities/launch/close.ts';
import { type Launch, readLaunch } from '../../activities/store/launch.ts';
import { isLive } from '../../activities/store/runs.ts';
import { copyIdOf, type FlowCopy, stageCopy } from '../../activities/store/user-flow.ts';
import { agentLabel } from '../../core/chain.ts';
import type { RunView } from '../../core/journal/view.ts';
import { commandLine } from '../../core/shell.ts';
import { reviveHost } from '../../worker/host/ensure.ts';
import { localRun } from '../runs/find.ts';
import { closeLostRuns } from '../runs/lost.ts';
import { say, styled, warn } from '../terminal/output.ts';
import type { LoopRequest } from './plan.ts';

type Compared = Pick<Launch, 'goal' | 'config' | 'flowSettings' | 'flowAgents' | 'branch'>;

const ASPECTS: Record<string, (loop: Compared) => unknown> = {
  task: ({ goal }) => goal?.trim(),
  agents: ({ flowAgents, config: { roles } }) =>
    flowAgents ??
    [roles.actor, ...roles.actor.fallback].map((entry) => agentLabel({ ...entry, harness: entry.harness ?? '' })),
  settings: ({ flowSettings }) => flowSettings,
  stops: ({ config }) => config.stop,
  sandbox: ({ config }) => config.sandbox.enabled,
  '--commit': ({ branch }) => branch,
};

/**
 * The loop's live launch, if any, restarting its host if needed. An interrupted launch is closed instead if it differs
 * from this command or has nothing left to do, and so is a stuck one that differs.
 */
export async function attach(requested: LoopRequest): Promise<Launch | null> {
  await closeLostRuns();
  const launch = readLaunch(requested.runId);
  if (!launch || !isLive(launch)) return null;
  const { view, status } = await localRun(launch).read();
  const differences = Object.entries(ASPECTS)
    .filter(([, of]) => JSON.stringify(of(launch)) !== JSON.stringify(of(requested)))
    .map(([name]) => name);
  const isOver = view.stopping || Date.now() >= (launch.deadline?.at ?? Infinity);
  if (status === 'interrupted' && (isOver || differences.length > 0)) {
    await closeLaunch(launch, { reason: 'user' });
    return null;
  }

  if (view.userFlow?.stuck && differences.length > 0) {
    await (await import('../runs/control.ts')).sendControl(localRun(launch), { kind: 'stop_now' });
    await closeLaunch(launch, { reason: 'user' });
    return null;
  }

  if (status === 'interrupted') await reviveHost(warn);
  const state = status === 'interrupted' ? 'was interrupted, and goes on' : `is already ${status}`;
  say(styled('bold', `Attached to "${launch.run}"`), `, which ${state}.`);
  if (differences.length > 0) {
    const stop = commandLine('ouroboros', 'stop', launch.run);
    warn(
      `The live loop differs from this command in its ${differences.join(', ')}, and goes on as it was started. To change it, run "${stop}" and then this command again.`,
    );
  } else if (requested.flowCopy && !isOver) await adoptFlow(launch, view, requested.flowCopy);
  return launch;
}

/** Gives a live loop its flow as the file is now, which also restarts a stuck round. */
async function adoptFlow(launch: Launch, { userFlow }: RunView, copy: FlowCopy): Promise<void> {
  const isEdited = copyIdOf(copy) !== userFlow?.adopted;
  if (!isEdited && !userFlow?.stuck) return;
  const id = randomUUID();
  stageCopy(launch, id, copy);
  await (await import('../runs/control.ts')).sendControl(localRun(launch), { kind: 'flow' }, id);
  const file = `${launch.flow} ${isEdited ? 'as you have edited it' : 'unchanged'}`;
  say(userFlow?.stuck ? `Round ${userFlow.stuck.n} starts again, with ${file}.` : `The next round runs ${file}.`);
}
