import { agentLabel, ROLES, type Role } from '../../core/chain.ts';
import type { Agent, ChainEntry } from '../../core/chain-schema.ts';
import type { Config } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import type { Environment } from '../store/environment.ts';
import type { Readiness } from './harness/adapter.ts';
import { adapterFor, agentOf, DETECTED_HARNESSES } from './harness/registry.ts';

export interface Probed extends Readiness {
  entry: ChainEntry;
  agent: Agent;
}

/** Each role's agents on this machine. */
export interface ResolvedChains {
  chains: Record<Role, ChainEntry[]>;
  /** One for each account in the chains. */
  probes: Probed[];
  /** They stay in their chains, blocked, so that a login during the night brings them back. */
  loggedOut: Agent[];
  notes: string[];
}

export type Prober = (entry: ChainEntry) => Promise<Probed>;

/** Probes each account once, however many roles use it. */
export function proberFor(env: Environment, billing: Config['limits']['billing']): Prober {
  const known = new Map<string, Promise<Readiness>>();
  return async (entry) => {
    const agent = agentOf(entry);
    const readiness = known.get(agent.account) ?? adapterFor(entry.harness).probe(entry, env, billing);
    known.set(agent.account, readiness);
    return { ...(await readiness), entry, agent };
  };
}

/** Probes the default harnesses, used when none is named. */
export function probeDetected(probe: Prober): Promise<Probed[]> {
  return Promise.all(
    DETECTED_HARNESSES.map((harness) => probe({ harness, model: null, effort: null, args: [], command: null })),
  );
}

/** Throws `UsageError` when a role has no agent that could work. */
export async function resolveChains(
  config: Config,
  probe: Prober,
  roles: readonly Role[] = ROLES,
): Promise<ResolvedChains> {
  const activeRoles = roles.filter((role) => role === 'actor' || config[role] === 'agent');
  const probed = await Promise.all(
    activeRoles.map(async (role) => ({ role, chain: await probeChain(role, config, probe) })),
  );
  const chains: ResolvedChains['chains'] = { actor: [], critic: [], scribe: [] };
  const notes = new Set<string>();
  const probes = new Map<string, Probed>();
  for (const { role, chain } of probed) {
    const first = chain.find(({ state }) => state === 'ready');
    if (!first) throw new UsageError(noAgent(role, chain));
    for (const each of chain) {
      if (each.state !== 'ready') notes.add(`${each.problem} Going on with ${agentLabel(first.entry)}.`);
      if (each.state !== 'ready' && each.state !== 'logged_out') continue;
      chains[role].push(each.entry);
      probes.set(each.agent.account, each);
    }
  }
  const loggedOut = [...probes.values()].filter(({ state }) => state === 'logged_out').map(({ agent }) => agent);
  return { chains, probes: [...probes.values()], loggedOut, notes: [...notes] };
}

async function probeChain(role: Role, config: Config, probe: Prober): Promise<Probed[]> {
  const { harness, model, effort, args, command, fallback } = config.roles[role];
  if (harness !== null) return Promise.all([{ harness, model, effort, args, command }, ...fallback].map(probe));

  const detected = await probeDetected(probe);
  const [first, ...others] = detected.filter(({ state }) => state === 'ready').map(({ entry }) => entry);
  if (!first) return fallback.length > 0 ? Promise.all(fallback.map(probe)) : detected;
  return Promise.all([{ ...first, model, effort, args }, ...(fallback.length > 0 ? fallback : others)].map(probe));
}

function noAgent(role: Role, chain: Probed[]): string {
  const problems = chain.map(({ problem }) => `\n  ${problem}`).join('');
  const rules = role === 'actor' ? '' : `\nOr do without an agent for it: --${role} rules.`;
  return `No harness is installed and logged in to be the ${role}. Make one of these ready:${problems}${rules}`;
}
