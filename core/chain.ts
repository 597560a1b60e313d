import type { ChainEntry } from './chain-schema.ts';

export const ROLES = ['actor', 'critic', 'scribe'] as const;
export type Role = (typeof ROLES)[number];

/** The harness that runs any program. Checks and set-up commands run through it too. */
export const COMMAND_HARNESS = 'command';

/** `harness[/model][:effort]`, as it is typed on the command line. */
export function agentLabel({ harness, model, effort }: Pick<ChainEntry, 'harness' | 'model' | 'effort'>): string {
  return `${harness}${model ? `/${model}` : ''}${effort ? `:${effort}` : ''}`;
}
