import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Role } from '../../core/chain.ts';
import { startTurn } from '../process/start-turn.ts';
import { endTurn } from '../process/stop-turn.ts';
import type { TurnRequest, TurnSpec, TurnState } from '../process/turn.ts';
import { readTurn } from '../process/turn-folder.ts';
import { commandFolder } from '../store/command-shim.ts';
import { keepReserve } from '../store/disk-reserve.ts';
import { savedEnvironment } from '../store/environment.ts';
import { readText, writeWhole } from '../store/files.ts';
import { refuseIfHalted } from '../store/halt.ts';
import { homePath } from '../store/home.ts';
import { type Launch, runPath, turnFolder } from '../store/launch.ts';
import { checkoutFolder } from './locks.ts';

export interface Occupant extends Pick<TurnSpec, 'idleTimeoutMs' | 'keepBackground'> {
  role: Role | 'check';
  iteration: number;
  request: Omit<TurnRequest, 'billing' | 'allowOverage'>;
  timeoutMs: number | null;
}

/** A supervisor may have outlived its last pulse by this much. */
const PULSE_SLACK_MS = 1500;

/** Starts a turn as the only one in its checkout. */
export async function occupy(
  launch: Launch,
  id: string,
  { role, iteration, request, timeoutMs, ...rest }: Occupant,
): Promise<void> {
  if (!existsSync(launch.dir)) throw new Error(`The run's folder is gone: ${launch.dir}`);
  keepReserve(launch.runId);
  const folder = turnFolder(launch, id);
  const other = readText(pointer(launch));
  if (other && other !== folder && existsSync(other)) await quiesce(other);
  // Named before the halt is looked for, so that `stop --now` either finds this turn or is found by it.
  writeWhole(pointer(launch), folder);
  refuseIfHalted(launch);

  const saved = savedEnvironment(launch.runId);
  const env = {
    ...saved,
    PATH: [commandFolder(), saved.PATH].filter(Boolean).join(delimiter),
    PWD: launch.dir,
    OUROBOROS_HOME: homePath(),
    OUROBOROS_ROLE: role,
    OUROBOROS_RUN: launch.run,
    OUROBOROS_ITERATION: String(iteration),
  };
  const { billing, allow_overage: allowOverage } = launch.config.limits;
  await startTurn(folder, {
    ...rest,
    request: { ...request, billing, allowOverage },
    cwd: launch.dir,
    env,
    timeoutMs: timeoutMs ?? Number.MAX_SAFE_INTEGER,
  });
}

/** Ends the launch's turn, if it has one. */
export async function evict(launch: Launch): Promise<void> {
  const folder = readText(pointer(launch));
  const own = folder?.startsWith(runPath(launch.runId, 'turns', launch.id)) && existsSync(runPath(launch.runId));
  if (folder && own) await quiesce(folder);
}

/** Makes sure that nothing of a turn runs any more, and gives the time from which the tree was no longer the turn's. */
export async function quiesce(folder: string): Promise<{ state: TurnState; endedAt: number }> {
  const { survivors } = readTurn(folder).kind === 'finished' ? { survivors: false } : await endTurn(folder);
  const state = readTurn(folder);
  if (state.kind === 'finished') return { state, endedAt: state.result.endedAt };
  return {
    state,
    endedAt: state.kind === 'lost' && !survivors ? Math.min(Date.now(), state.lastSeenAt + PULSE_SLACK_MS) : Date.now(),
  };
}

function pointer({ dir }: Launch): string {
  return join(checkoutFolder(dir), 'turn');
}
