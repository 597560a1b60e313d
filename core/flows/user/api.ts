// The package's public types. The build copies this file as it is, so it imports nothing.

/**
 * The default export of a flow's file. `round` is entered again after each call, so it must ask for the same things
 * each time: read files, the time and chance through `sh`.
 */
// biome-ignore lint/suspicious/noExplicitAny: a flow in plain JavaScript must check without declaring its state
export interface Flow<State = any, Settings = Record<string, any>> {
  /** One line, which is printed at the launch. */
  summary?: string;
  /** The names that must be given with `-a NAME=AGENT`. */
  agents?: string[];
  /** Its own settings and their defaults: text, numbers or booleans. Each is a flag, and a key of the `-c` file. */
  settings?: Settings;
  // biome-ignore lint/suspicious/noConfusingVoidType: a round need not have a return statement
  round(round: Round<State, Settings>): Promise<RoundResult<State> | void>;
}

export interface Round<State = unknown, Settings = Record<string, string | number | boolean>> {
  /** From 1. It goes on across launches. */
  n: number;
  task: string;
  settings: Settings;
  /** What the last round returned, as JSON. */
  state: State | undefined;
  /** Gives an agent one turn. Usage limits and fallback are dealt with before it resolves. */
  // biome-ignore lint/suspicious/noExplicitAny: as for `JSON.parse`, the caller knows the type
  ask<Value = any>(prompt: string, options?: AskOptions): Promise<Answer<Value>>;
  /** Runs a command line with `/bin/sh`, in the loop's folder. It resolves whatever the exit code. */
  sh(command: string, options?: ShellOptions): Promise<ShellResult>;
}

export interface RoundResult<State = unknown> {
  /** Ends the loop. */
  done?: boolean;
  /** For the next round. */
  state?: State;
}

export interface AskOptions {
  /** A name from `-a NAME=AGENT`. By default, the first `-a`. */
  agent?: string;
  /** Calls with the same name continue one session, across rounds too. `true` is one such name. */
  session?: string | boolean;
  /** The agent may not change the folder. */
  readOnly?: boolean;
  /** A JSON Schema that the answer must match. */
  schema?: object;
}

export interface Answer<Value = unknown> {
  /** The agent's last message. */
  text: string;
  /** `false` if the turn failed or ran out of time. */
  ok: boolean;
  /** Only with `schema`: the JSON in the answer, checked against it. */
  value: Value;
}

export interface ShellOptions {
  /** In seconds. By default, that of an agent's turn. */
  timeout?: number;
}

export interface ShellResult {
  /** 124 after a timeout, and 137 if it was killed. */
  code: number;
  /** Both streams, without colours or white space at the end. */
  output: string;
}
