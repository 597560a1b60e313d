export const ROLES = ['actor', 'critic', 'scribe'] as const;
export type Role = (typeof ROLES)[number];

/** The harness that runs any program. Checks and set-up commands run through it too. */
export const COMMAND_HARNESS = 'command';

/** One way to run a role. A role's chain is a list of these, the preferred one first. */
export interface ChainEntry {
  harness: string;
  /** `null` is the harness's own default, here and for `effort`. */
  model: string | null;
  effort: string | null;
  args: string[];
  /** The program and its arguments, for the harness that runs any program. */
  command: string[] | null;
}

/** What may be shown and shared of a chain entry: no arguments and no command. */
export interface Agent extends Pick<ChainEntry, 'harness' | 'model' | 'effort'> {
  /** Identifies the quota that the entry uses. Entries that share it are blocked together. */
  account: string;
}

/** `harness[/model][:effort]`, as it is typed on the command line. */
export function agentLabel({ harness, model, effort }: Pick<ChainEntry, 'harness' | 'model' | 'effort'>): string {
  return `${harness}${model ? `/${model}` : ''}${effort ? `:${effort}` : ''}`;
}
