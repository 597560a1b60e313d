import type { Agent } from '../chain-schema.ts';
import type { IterationView } from '../journal/view.ts';

/** Defines a one-agent loop. It is plain data, so both the CLI and the host can read it. */
export interface OneAgentFlow<Own = object> {
  /** One line, for `--help`. */
  summary: string;
  /** Its own settings, beside `budget` and `rest`. Each is a flag, and a key of the `-c` file. */
  settings?: { [Key in keyof Own]: Setting<Own[Key]> };
  /** For how many rounds one session is kept. By default each round has its own. */
  sessionSpan?: number;
  /** Run the prompt as the agent's own goal. A harness that has no goals is refused. */
  asGoal?: boolean;
  prompt(round: Round<Own>): string;
  /** The effort for one agent of the chain, from its harness's levels. By default, the configured one. */
  effort?(round: Round<Own>, agent: Agent, levels: readonly string[]): string | null;
}

export interface Setting<Value> {
  summary: string;
  /** As a user would write it. */
  byDefault: string;
  /** Throws `UsageError` for text that it cannot take. */
  parse(text: string): Value;
}

/** A flow's only input. It comes from the journal, so flows store nothing and survive restarts. */
export interface Round<Own = object> {
  n: number;
  task: string;
  settings: Own;
  /** The loop's earlier rounds, over all its launches, oldest first. */
  earlier: IterationView[];
}
