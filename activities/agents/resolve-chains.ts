import { accountLabel, agentLabel, ROLES, type Role } from '../../core/chain.ts';
import type { Agent, ChainEntry } from '../../core/chain-schema.ts';
import type { Config } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import type { TurnRequest } from '../process/turn.ts';
import { environmentOf } from '../store/entry-environment.ts';
import type { Environment } from '../store/environment.ts';
import { loginResolver } from './entry-login.ts';
import type { Readiness } from './harness/adapter.ts';
import type { Inspection } from './harness/inspection.ts';
import { adapterFor, agentOf, DETECTED_HARNESSES } from './harness/registry.ts';

export interface Probed extends Readiness {
  entry: ChainEntry;
  agent: Agent;
  notes: string[];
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

/** With `access`, an agent that is logged in is also inspected for a role that has it. */
export type Prober = (entry: ChainEntry, access?: TurnRequest['access'], sandboxed?: boolean) => Promise<Probed>;

/** Asks each question once, however many roles need the answer. `shell.PWD` is the project. */
export function proberFor(shell: Environment, usualBilling: Config['limits']['billing']): Prober {
  const logins = new Map<string, Promise<Readiness>>();
  const inspections = new Map<string, Promise<Inspection>>();
  const withLogin = loginResolver(shell);
  return async (written, access, sandboxed) => {
    const entry = withLogin(written);
    const [env, billing] = [environmentOf(entry, shell), entry.login?.billing ?? usualBilling];
    const project = { cwd: env.PWD ?? process.cwd(), env };
    const [agent, { probe, inspect }] = [agentOf(entry), adapterFor(entry.harness)];
    // Arguments can choose another provider, and a PATH another program.
    const question = [agent.account, entry.args, entry.env];
    const readiness = await once(logins, question, async () => namingLogin(entry, await probe(entry, env, billing)));
    if (!access || readiness.state !== 'ready') return { ...readiness, entry, agent, notes: [] };
    const { problem, notes } = await once(inspections, [entry, access, sandboxed], () =>
      inspect({ entry, access, billing, sandboxed }, project),
    );
    return { ...readiness, ...(problem && { state: 'unsupported', problem }), entry, agent, notes };
  };
}

/** An adapter's remedy, typed as it stands, would log in to the shell's account. */
function namingLogin(entry: ChainEntry, readiness: Readiness): Readiness {
  if (!entry.login || readiness.state !== 'logged_out') return readiness;
  const names = Object.keys(entry.env).join(', ');
  return { ...readiness, problem: `${accountLabel(entry)}: ${readiness.problem} Do so with its env set: ${names}.` };
}

function once<T>(known: Map<string, T>, question: unknown[], ask: () => T): T {
  const key = JSON.stringify(question);
  const answer = known.get(key) ?? ask();
  known.set(key, answer);
  return answer;
}

/** Probes the default harnesses, used when none is named. */
export function probeDetected(
  probe: (entry: ChainEntry) => Promise<Probed>,
  env: ChainEntry['env'] = {},
): Promise<Probed[]> {
  return Promise.all(
    DETECTED_HARNESSES.map((harness) => probe({ harness, model: null, effort: null, args: [], command: null, env })),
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
      for (const note of each.notes) notes.add(note);
      if (probes.get(each.agent.account)?.state !== 'ready') probes.set(each.agent.account, each);
    }
  }
  const loggedOut = [...probes.values()].filter(({ state }) => state === 'logged_out').map(({ agent }) => agent);
  return { chains, probes: [...probes.values()], loggedOut, notes: [...notes] };
}

async function probeChain(role: Role, config: Config, prober: Prober): Promise<Probed[]> {
  const probe = (entry: ChainEntry): Promise<Probed> =>
    prober(entry, role === 'actor' ? 'write' : 'read', config.sandbox.enabled);
  const { harness, model, effort, args, command, env, fallback } = config.roles[role];
  if (harness !== null) return Promise.all([{ harness, model, effort, args, command, env }, ...fallback].map(probe));

  const detected = await probeDetected(probe, env);
  const [first, ...others] = detected.filter(({ state }) => state === 'ready').map(({ entry }) => entry);
  if (!first) return fallback.length > 0 ? Promise.all(fallback.map(probe)) : detected;
  const chain = [{ ...first, model, effort, args }, ...(fallback.length > 0 ? fallback : others)];
  // One that is logged in and still cannot play the role is kept, so that the user is told why.
  const unusable = detected.filter(({ state, payer }) => state !== 'ready' && payer);
  return [...(await Promise.all(chain.map(probe))), ...unusable];
}

function noAgent(role: Role, chain: Probed[]): string {
  const problems = chain.map(({ problem }) => `\n  ${problem}`).join('');
  const lack = chain.some(({ payer }) => payer) ? 'can be' : 'is installed and logged in to be';
  const rules = role === 'actor' ? '' : `\nOr do without an agent for it: --${role} rules.`;
  return `No harness ${lack} the ${role}. Make one of these ready:${problems}${rules}`;
}
