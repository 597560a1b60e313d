import type { ChainEntry } from '../../../core/chain-schema.ts';
import type { Program, TurnRequest } from '../../process/turn.ts';
import type { Environment } from '../../store/environment.ts';
import type { Inspect } from './inspection.ts';
import type { SaveSettings } from './saved-settings.ts';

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

/** The variables by which an entry's `env` can give a harness another account. */
export interface LoginVariables {
  /** Where the login is stored. */
  folder: { variable: string; find(env: Environment): string } | null;
  /** Keys and tokens. */
  keys: string[];
  /** Those that choose the provider, or its address. */
  routes: string[];
  /** Those of the shell that would win over the entry's own login. */
  overriding: string[];
}

/** Everything that the product knows about one harness. */
export interface Adapter extends Program {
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
  /** `env` is the shell's with the entry's on top. */
  loginVariables(entry: ChainEntry, env: Environment): LoginVariables;
  probe(entry: ChainEntry, env: Environment, billing: TurnRequest['billing']): Promise<Readiness>;
  inspect: Inspect;
  /** `null` if it has no settings to copy. */
  saveSettings: SaveSettings | null;

  /** The command that opens the harness in the user's terminal on a prompt, if it has one. */
  interactive(prompt: string): { file: string; args: string[] } | null;
}
