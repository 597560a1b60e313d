import { ROLES } from '../../core/chain.ts';
import type { ChainEntry } from '../../core/chain-schema.ts';
import { parseCount, parseDollars, parseDuration, parseFraction } from '../../core/config/quantities.ts';
import type { RoleConfig } from '../../core/config/roles.ts';
import { type Config, defaultConfig } from '../../core/config/schema.ts';
import { parseUntil } from '../../core/config/until.ts';
import { runName } from '../../core/config/values.ts';
import { UsageError } from '../../core/errors.ts';
import { adapterFor, parseAgent } from '../agents/harness/registry.ts';

export interface StopFlags {
  for?: string;
  until?: string;
  maxIterations?: string;
  maxUsage?: string;
  maxCost?: string;
}

export interface RunFlags extends StopFlags {
  runName?: string;
  charter?: string;
  config?: string;
  tasks?: string;
  issues?: string;
  parallel?: string;
  harness?: string;
  model?: string;
  actor?: string;
  critic?: string;
  scribe?: string;
  allowDirty?: boolean;
  followBase?: boolean;
  pr?: boolean;
  worktree?: boolean;
  sandbox?: boolean;
  shared?: boolean;
  foreground?: boolean;
}

export function withStopFlags(config: Config, flags: StopFlags): Config {
  const positive = (parse: (text: string) => number) => (text: string) => {
    const value = parse(text);
    if (value <= 0) throw new UsageError(`expected more than zero, found "${text}".`);
    return value;
  };
  const { stop } = config;
  flagValue('--until', flags.until, (text) => parseUntil(text, Date.now()));
  return {
    ...config,
    stop: {
      ...stop,
      after: flagValue('--for', flags.for, positive(parseDuration)) ?? stop.after,
      until: flags.until ?? stop.until,
      max_iterations: flagValue('--max-iterations', flags.maxIterations, parseCount) ?? stop.max_iterations,
      max_usage: flagValue('--max-usage', flags.maxUsage, positive(parseFraction)) ?? stop.max_usage,
      max_cost_usd: flagValue('--max-cost', flags.maxCost, parseDollars) ?? stop.max_cost_usd,
    },
  };
}

export function withRunFlags(base: Config, flags: RunFlags): Config {
  const config = structuredClone(withStopFlags(base, flags));
  const harness = flagValue('--harness', flags.harness, (name) => adapterFor(name).name);
  config.git.allow_dirty ||= flags.allowDirty ?? false;
  config.git.follow_base ||= flags.followBase ?? false;
  config.sandbox.enabled ||= flags.sandbox ?? false;
  config.git.pull_request ||= flags.pr ?? false;
  config.tasks.parallel = flagValue('--parallel', flags.parallel, parseCount) ?? config.tasks.parallel;
  for (const role of ROLES) {
    const everyRole = { ...onHarness(config.roles[role], harness), ...(flags.model && { model: flags.model }) };
    const own = flags[role];
    const byCritic = role === 'scribe' && own === 'critic';
    const isMode = own === 'rules' || own === 'agent' || byCritic;
    if (role !== 'actor' && own !== undefined) config[role] = own === 'rules' ? 'rules' : 'agent';
    if (byCritic) config.scribe = 'critic';
    const entry = isMode && role !== 'actor' ? undefined : flagValue(`--${role}`, own, parseAgent);
    config.roles[role] = entry ? withEntry(everyRole, entry) : everyRole;
  }
  return config;
}

/** Throws for a flag that is invalid under any config. */
export function checkRunFlags(flags: RunFlags): void {
  checkedName(flags.runName);
  withRunFlags(defaultConfig(), flags);
}

export function checkedName(name: string | undefined): string | undefined {
  const problem = name === undefined ? undefined : runName.safeParse(name).error?.issues[0];
  if (problem) throw new UsageError(`--run-name: ${problem.message}`);
  return name;
}

/** Parses a flag's value, and names the flag in any error. */
export function flagValue<T>(flag: string, text: string | undefined, parse: (text: string) => T): T | undefined {
  try {
    return text === undefined ? undefined : parse(text);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`${flag}: ${error.message}`) : error;
  }
}

function withEntry(role: RoleConfig, { harness, model, effort }: ChainEntry): RoleConfig {
  const moved = onHarness(role, harness);
  return { ...moved, model: model ?? moved.model, effort: effort ?? moved.effort };
}

/** Models and arguments are harness-specific, so the new harness takes its own from the fallbacks, if listed. */
function onHarness(role: RoleConfig, harness: string | undefined): RoleConfig {
  if (harness === undefined || role.harness === harness) return role;
  const own = role.fallback.find((entry) => entry.harness === harness);
  const blank = role.harness === null ? {} : { model: null, effort: null, args: [], command: null, env: {} };
  return { ...role, ...blank, ...own, harness, fallback: role.fallback.filter((entry) => entry !== own) };
}
