import type { ChainEntry } from '../../core/chain.ts';
import type { Outcome, UsageWindow } from '../../core/outcome.ts';

export type Environment = Record<string, string>;

/** One turn, as an adapter needs to know it. Plain data: it is stored in the turn folder. */
export interface TurnRequest {
  entry: ChainEntry;
  /** `write` is the user's full access, network included. */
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

/** What can be learned of a harness without a model call. */
export interface Readiness {
  state: 'ready' | 'missing' | 'logged_out' | 'unsupported';
  version: string | null;
  /** Who pays, as a phrase: "your Claude subscription", "the API key in ANTHROPIC_API_KEY". */
  payer: string | null;
  /** Whether `max_usage` and `reserve`, and `max_cost_usd`, can be enforced. */
  meters: { usage: boolean; cost: boolean };
  /** The cause and the remedy, unless it is ready. */
  problem: string | null;
}

/** Everything that the product knows about one harness. */
export interface Adapter {
  name: string;
  /** From least to most. */
  efforts: readonly string[];
  hasGoal: boolean;
  canResume: boolean;
  countsTokens: boolean;
  /** Where it finds skills: relative to the repository, and the user's own. */
  skillFolders: { project: string; user(env: Environment): string } | null;
  /** See `Agent.account`. It holds no path, argument or secret. */
  account(entry: ChainEntry): string;
  probe(entry: ChainEntry, env: Environment, billing: TurnRequest['billing']): Promise<Readiness>;
  invoke(request: TurnRequest, site: TurnSite): Promise<Invocation>;
  reducer(request: TurnRequest, site: TurnSite): Reducer;
  /** The command that opens the harness in the user's terminal on a prompt, if it has one. */
  interactive(prompt: string): { file: string; args: string[] } | null;
}
