import type { Outcome } from '../../core/outcome.ts';
import type { Environment, Progress, TurnRequest } from '../harness/adapter.ts';

/** What a supervisor runs: an agent's turn, or a check, which is a turn of the harness that runs any program. */
export interface TurnSpec {
  request: TurnRequest;
  cwd: string;
  /** Handed to the supervisor, and never written into the turn folder. */
  env: Environment;
  /** Both count awake time only. */
  timeoutMs: number;
  idleTimeoutMs: number | null;
  keepBackground: boolean;
}

export interface TurnResult {
  outcome: Outcome;
  exitCode: number | null;
  startedAt: number;
  /** When the last of its processes was gone. Later changes to the tree are not the turn's. */
  endedAt: number;
  asleepMs: number;
  /** It was ended from outside, by `endTurn`, before it had answered. */
  cutShort: boolean;
}

/** `lost`: the supervisor is gone with no result, as after a reboot. */
export type TurnState =
  | { kind: 'absent' }
  | { kind: 'running'; startedAt: number; progress: Progress | null }
  | { kind: 'finished'; result: TurnResult }
  | { kind: 'lost'; startedAt: number; lastSeenAt: number; progress: Progress | null };

/** What a supervisor is sent, on its standard input. */
export interface Order {
  folder: string;
  spec: TurnSpec;
}

/** Tells a supervisor to cut its turn short. It is not SIGTERM, which a shutdown sends: that turn is to be resumed. */
export const END_SIGNAL = 'SIGUSR2';
