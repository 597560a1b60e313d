// What the command line means for a flow that a user has written: its settings and its named agents.

import { type Prober, type ResolvedChains, resolveChains } from '../../activities/agents/resolve-chains.ts';
import { flagValue } from '../../activities/launch/flags.ts';
import { expected, plain, readNumber } from '../../core/config/quantities.ts';
import type { RoleConfig } from '../../core/config/roles.ts';
import type { Config } from '../../core/config/schema.ts';
import { flag } from '../../core/config/values.ts';
import { UsageError } from '../../core/errors.ts';
import type { Setting } from '../../core/flows/flow.ts';
import { type FlowSettings, SHARED_SETTINGS } from '../../core/flows/settings.ts';
import type { SettingValues } from '../../core/flows/user/protocol.ts';
import { actorFor, splitAlias } from './chain.ts';
import type { LoadedFlow } from './load-flow.ts';
import { flagOf, type SettingTable } from './settings.ts';

/** Each chain of a flow by its name, the default one first. Agents that were given no name have `undefined`. */
export type NamedChains = Map<string | undefined, RoleConfig>;

export function settingTableOf({ name, settings }: LoadedFlow): SettingTable {
  const own = Object.entries(settings).map(([key, value]) => [key, settingLike(value)] as const);
  return { flow: name, known: new Map<string, Setting<unknown>>([...Object.entries(SHARED_SETTINGS), ...own]) };
}

/** A setting has the type of its default. */
function settingLike(value: SettingValues[string]): Setting<SettingValues[string]> {
  const byDefault = String(value);
  if (typeof value === 'string') return { summary: 'text', byDefault, parse: (text) => text };
  if (typeof value === 'number') return { summary: 'a number', byDefault, parse: parseNumber };
  return { summary: 'true or false', byDefault, parse: parseBoolean };
}

function parseNumber(text: string): number {
  const size = readNumber(plain(text).replace(/^-/, ''));
  if (size === null) throw expected('a number', text);
  return plain(text).startsWith('-') ? -size : size;
}

function parseBoolean(text: string): boolean {
  const { data } = flag.safeParse(text);
  if (data === undefined) throw expected('true or false', text);
  return data;
}

/** Takes the flow's own flags out of the words that the command's parser did not know. */
export function takeSettingFlags(
  { settings }: LoadedFlow,
  words: string[],
): { flags: Record<string, string>; others: string[] } {
  const [flags, others, left] = [{} as Record<string, string>, [] as string[], [...words]];
  const literal = process.argv.includes('--') ? process.argv.slice(process.argv.indexOf('--') + 1) : [];
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    const [, name, attached] = /^(--[\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    const key = literal.includes(word) ? undefined : Object.keys(settings).find((each) => flagOf(each) === name);
    if (key === undefined) {
      // After a flag that it does not know, the parser leaves this in.
      if (word !== '--' || literal.includes(word)) others.push(word);
      continue;
    }
    const isSwitch = typeof settings[key] === 'boolean' && !flag.safeParse(left[0] ?? '').success;
    const value = attached ?? (isSwitch ? 'true' : left.shift());
    if (value === undefined) throw new UsageError(`${name}: expected a value, such as ${settings[key]}.`);
    flags[key] = value;
  }
  return { flags, others };
}

/** The values for the round, and what to remember. A default is not remembered, so that an edit of it takes effect. */
export function splitSettings(
  { settings: defaults }: LoadedFlow,
  resolved: FlowSettings,
): { values: SettingValues; remembered: FlowSettings } {
  const values = Object.entries(defaults).map(([key, value]) => {
    const text = resolved.written[key];
    return [key, text === String(value) ? value : flagValue(flagOf(key), text, settingLike(value).parse)];
  });
  const changed = Object.entries(resolved.written).filter(
    ([key, text]) => !Object.hasOwn(defaults, key) || text !== String(defaults[key]),
  );
  return { values: Object.fromEntries(values), remembered: { ...resolved, written: Object.fromEntries(changed) } };
}

export function namedChains(
  flow: LoadedFlow,
  typed: string[],
  actor: RoleConfig,
  command: string[] | null,
): NamedChains {
  const agents = typed.map(splitAlias);
  const aliases = agents.map(({ alias }) => alias);
  const names = new Set([aliases.includes(undefined) ? undefined : aliases[0], ...aliases]);
  const missing = flow.agents.find((name) => !names.has(name));
  if (missing) throw new UsageError(`${flow.name} needs an agent named "${missing}". Add -a ${missing}=AGENT.`);
  const chainOf = (name: string | undefined): string[] =>
    agents.flatMap(({ alias, agent }) => (alias === name ? agent : []));
  return new Map([...names].map((name) => [name, actorFor(chainOf(name), actor, command)]));
}

/** Every name needs an agent that works. All are kept as the actor's, so that their logins are saved and hidden alike. */
export async function resolveNamedChains(chains: NamedChains, config: Config, probe: Prober): Promise<ResolvedChains> {
  const all = await Promise.all(
    [...chains].map(async ([alias, actor]) => {
      const own = { ...config, roles: { ...config.roles, actor } };
      const resolved = await resolveChains(own, probe, ['actor']).catch((error: unknown) => {
        const isNamed = alias && error instanceof UsageError;
        throw isNamed ? new UsageError(error.message.replace('the actor', `the agent "${alias}"`)) : error;
      });
      return { ...resolved, entries: resolved.chains.actor.map((entry) => ({ ...entry, alias })) };
    }),
  );
  const probes = new Map(all.flatMap((each) => each.probes).map((probed) => [probed.agent.account, probed]));
  return {
    chains: { actor: all.flatMap(({ entries }) => entries), critic: [], scribe: [] },
    probes: [...probes.values()],
    loggedOut: [...probes.values()].filter(({ state }) => state === 'logged_out').map(({ agent }) => agent),
    notes: [...new Set(all.flatMap(({ notes }) => notes))],
  };
}
