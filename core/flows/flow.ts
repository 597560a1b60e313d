import type { Agent } from '../chain.ts';
import type { IterationView } from '../journal/view.ts';

/** What makes one loop of a single agent differ from another. It is plain data, so the CLI and the host both read it. */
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
  /** The effort for one agent of the chain, from its harness's ladder. By default, the one that was typed. */
  effort?(round: Round<Own>, agent: Agent, ladder: readonly string[]): string | null;
}

export interface Setting<Value> {
  summary: string;
  /** As a user would write it. */
  byDefault: string;
  /** Throws `UsageError` for text that it cannot take. */
  parse(text: string): Value;
}

/** All that a flow decides by. It comes from the journal, so a restart loses nothing and a flow stores nothing. */
export interface Round<Own = object> {
  n: number;
  task: string;
  settings: Own;
  /** The loop's earlier rounds, over all its launches, oldest first. */
  earlier: IterationView[];
}
