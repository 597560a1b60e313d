import type { ChainEntry } from '../../core/chain-schema.ts';
import type { Outcome } from '../../core/outcome.ts';
import { type Failure, NO_FACTS, type TurnFacts, type UsageWindow } from '../../core/outcome.ts';
import type { Environment } from '../store/environment.ts';
import type { HarnessNeeds, TurnSandbox } from './sandbox/policy.ts';

/** One turn, as an adapter needs to know it. Plain data: it is stored in the turn folder. */
export interface TurnRequest {
  entry: ChainEntry;
  /** `write` is the user's full access, network included, unless the turn has a sandbox. */
  access: 'write' | 'read';
  prompt: string;
  /** Run the prompt as the agent's own goal, on a harness that has the feature. */
  asGoal: boolean;
  /** The session to continue, with its `sessionOutputTokens` so far. */
  resume: { session: string; outputTokens: number | null } | null;
  billing: 'auto' | 'api';
  allowOverage: boolean;
}

/** Where a turn runs. `scratch` is the turn's folder, in which an adapter may keep files. */
export interface TurnSite {
  cwd: string;
  env: Environment;
  scratch: string;
  /** The run's folder for copies of the harnesses' settings. By default the turn keeps its own. */
  settings?: string;
  /** Only in the sandbox: the folder that the harness gets in place of the user's own. */
  sandboxHome?: string;
}

export interface Invocation {
  file: string;
  args: string[];
  /** The whole environment. */
  env: Environment;
  stdin: string;
}

/** What the stream has shown so far. */
export interface Progress {
  session: string | null;
  /** The idle timeout waits while a tool runs. */
  toolRunning: boolean;
  /** The harness has given its result, and has only to exit. */
  answered: boolean;
  /** The turn must be ended now, for instance because it has begun to spend paid overage. */
  mustEnd: boolean;
  /** The last few tool calls, one line each, oldest first. */
  tools: string[];
  outputTokens: number;
  usage: UsageWindow[];
}

export interface Exit {
  code: number | null;
  signal: string | null;
  at: number;
}

/** Reduces a turn's output, line by line and in bounded memory, to one outcome. It never throws on any input. */
export interface Reducer {
  push(stream: 'stdout' | 'stderr', line: string): void;
  progress(): Progress;
  finish(exit: Exit): Outcome;
}

/** What a supervisor needs of a harness: how to start it, and how to read what it prints. */
export interface Program {
  invoke(request: TurnRequest, site: TurnSite): Promise<Invocation>;
  reducer(request: TurnRequest, site: TurnSite): Reducer;
  /** `env` is that of its invocation. */
  sandboxNeeds?(request: TurnRequest, site: TurnSite, env: Environment): Promise<HarnessNeeds>;
}

/** What a supervisor runs: an agent's turn, or a check, which is a turn of the harness that runs any program. */
export interface TurnSpec {
  request: TurnRequest;
  cwd: string;
  /** Handed to the supervisor, and never written into the turn folder. */
  env: Environment;
  settings?: TurnSite['settings'];
  sandbox?: TurnSandbox;
  /** Both count awake time only. */
  timeoutMs: number;
  idleTimeoutMs: number | null;
  keepBackground: boolean;
  /** The bytes that its processes may hold between them. */
  memoryMax?: number | null;
  /** End it when the disk of `cwd` is nearly full. */
  guardsDisk?: boolean;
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

/** What a supervisor is sent on its standard input. */
export interface TurnJob {
  folder: string;
  spec: TurnSpec;
}

/** With this variable set, a supervisor loads the sandbox while it waits for its job. */
export const EXPECTS_SANDBOX = 'OUROBOROS_EXPECTS_SANDBOX';

/** Tells a supervisor to cut its turn short. It is not SIGTERM, which a shutdown sends: that turn is to be resumed. */
export const END_SIGNAL = 'SIGUSR2';

export const CUT_SHORT: Failure = { kind: 'error', cause: 'other', detail: 'The turn was ended before it answered.' };

/** A failure that the agent did not report itself, with whatever the turn had produced by then. */
export function failedOutcome(failure: Failure, soFar: TurnFacts = NO_FACTS): Outcome {
  const { text, session, outputTokens, sessionOutputTokens, requests, costUsd, usage, denied } = soFar;
  return { text, session, outputTokens, sessionOutputTokens, requests, costUsd, usage, denied, ...failure };
}
