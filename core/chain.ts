import type { ChainEntry } from './chain-schema.ts';

export const ROLES = ['actor', 'critic', 'scribe'] as const;
export type Role = (typeof ROLES)[number];

/** The harness that runs any program. Checks and set-up commands run through it too. */
export const COMMAND_HARNESS = 'command';

/** A chain's entry, or anything that has its account: an agent, a block, a usage reading. */
type HasLogin = Pick<ChainEntry, 'harness' | 'login'> & { account?: string };

/** The account of an entry that has a login of its own. It carries the login's name to every view. */
export function accountWithLogin(account: string, login: ChainEntry['login']): string {
  return login ? `${account}@${login.name}#${login.id}` : account;
}

/** `null` for the launching shell's own login. */
export function loginName({ login, account = '' }: HasLogin): string | null {
  return login?.name ?? /@(.+)#/.exec(account)?.[1] ?? null;
}

/** `claude`, or `claude@work` on a login of its own. */
export function accountLabel(subject: HasLogin): string {
  const name = loginName(subject);
  return name ? `${subject.harness}@${name}` : subject.harness;
}

/** `[alias=]harness[/model][:effort]`, as it is typed on the command line, with any login's name after the harness. */
export function agentLabel(agent: HasLogin & Pick<ChainEntry, 'model' | 'effort' | 'alias'>): string {
  const { model, effort, alias } = agent;
  return `${alias ? `${alias}=` : ''}${accountLabel(agent)}${model ? `/${model}` : ''}${effort ? `:${effort}` : ''}`;
}
