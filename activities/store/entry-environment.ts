// The environment of one entry of a chain, and how its secrets stay out of the files that outlast the run.

import { homedir } from 'node:os';
import { ROLES } from '../../core/chain.ts';
import type { ChainEntry } from '../../core/chain-schema.ts';
import { type EntryEnv, expand, holdsSecret, referencesIn } from '../../core/config/entry-env.ts';
import type { Config } from '../../core/config/schema.ts';
import { digest } from './digest.ts';
import { type Environment, entryValueName, isEntryValueName, withoutEntryValues } from './environment.ts';
import type { Launch } from './launch.ts';

type Chains = Launch['chains'];

/** The entry's own variables, with their values. */
export function variablesOf({ env }: Pick<ChainEntry, 'env'>, shell: Environment): Environment {
  return mapValues(env, (_, template) => expand(template, shell, shell.HOME || homedir()));
}

/** What the entry's turns and probes run in. `shell` may hold the values that `entryValues` made. */
export function environmentOf(entry: ChainEntry, shell: Environment): Environment {
  const inherited = Object.entries(withoutEntryValues(shell)).filter(([name]) => !entry.login?.hides.includes(name));
  return { ...Object.fromEntries(inherited), ...variablesOf(entry, shell) };
}

/**
 * The value of each variable of the chains, to be saved with the launch's environment. There it is known as a secret by
 * the name that the entry gives it, whatever the shell called it. Give this the chains from before `sealChains`.
 */
export function entryValues(chains: Chains, shell: Environment): Environment {
  const entries = ROLES.flatMap((role) => chains[role]);
  return Object.fromEntries(
    entries.flatMap((entry) =>
      Object.entries(variablesOf(entry, shell)).map(([name, value]) => [savedName(name, entry.env[name] ?? ''), value]),
    ),
  );
}

/** The config as it may be stored or printed: a secret that is written in it gives way to a reference to its saved value. */
export function sealConfig(config: Config): Config {
  const roles = mapValues(config.roles, (_, role) => ({ ...seal(role), fallback: role.fallback.map(seal) }));
  return { ...config, roles };
}

/** Whether sealing took a secret out of the config. */
export function isSealed({ roles }: Config): boolean {
  const entries = Object.values(roles).flatMap((role) => [role, ...role.fallback]);
  return entries.some(({ env }) => Object.values(env).flatMap(referencesIn).some(isEntryValueName));
}

export function sealChains(chains: Chains): Chains {
  return mapValues(chains, (_, chain) => chain.map(seal));
}

function seal<Entry extends { env: EntryEnv }>(entry: Entry): Entry {
  const env = mapValues(entry.env, (name, template) =>
    holdsSecret(name, template) ? `\${${savedName(name, template)}}` : template,
  );
  return { ...entry, env };
}

function savedName(name: string, template: string): string {
  return entryValueName(digest(template, 8), name);
}

function mapValues<Key extends string, From, To>(
  record: Record<Key, From>,
  change: (key: string, value: From) => To,
): Record<Key, To> {
  const changed = Object.entries<From>(record).map(([key, value]) => [key, change(key, value)]);
  return Object.fromEntries(changed) as Record<Key, To>;
}
