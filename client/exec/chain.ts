import { adapterFor, HARNESS_NAMES, parseAgent } from '../../activities/agents/harness/registry.ts';
import type { ChainEntry } from '../../core/chain-schema.ts';
import type { RoleConfig } from '../../core/config/roles.ts';
import { UsageError } from '../../core/errors.ts';
import type { OneAgentFlow } from '../../core/flows/flow.ts';
import { AGENT_NAME } from '../../core/flows/user/names.ts';
import { oneLine } from '../../core/text.ts';

/** Reads `[NAME=]AGENT`. A model's name may hold `=` too. */
export function splitAlias(typed: string): { alias: string | undefined; agent: string } {
  const [, alias, agent = ''] = /^(?:([^/:=]*)=)?(.*)$/s.exec(typed.trim()) ?? [];
  if (alias === undefined || AGENT_NAME.test(alias)) return { alias, agent };
  throw new UsageError(`-a: expected a name such as reviewer before "=", found "${oneLine(alias, 60)}".`);
}

/**
 * The config's actor, with the agents from the command line. The program, arguments and env come from the config's entry for
 * the same harness, preferring the same model.
 */
export function actorFor(typed: string[], actor: RoleConfig, command: string[] | null): RoleConfig {
  const entries = [actor, ...actor.fallback];
  const used = new Set<(typeof entries)[number] | undefined>();
  const [first, ...fallback] = typed.map(parseAgent).map((entry, index): ChainEntry => {
    const alike = entries.filter(({ harness }) => harness === entry.harness);
    const sameModel = alike.filter(({ model }) => model === entry.model);
    const fitting = sameModel.length > 0 ? sameModel : alike.filter(({ model }) => model === alike[0]?.model);
    // An agent that is typed twice takes the config's next entry, which may have another login.
    const known = fitting.find((each) => !used.has(each)) ?? fitting[0];
    if (typed.filter((text) => text === typed[index]).length > 1) used.add(known);
    return {
      ...entry,
      args: command && known?.command ? [] : (known?.args ?? []),
      env: known?.env ?? (actor.harness === null ? actor.env : {}),
      command: command ?? known?.command ?? null,
    };
  });
  if (!first)
    throw new UsageError(`Name an agent with -a harness[/model][:effort]. Choose one of: ${HARNESS_NAMES.join(', ')}.`);
  return { ...actor, ...first, fallback };
}

export function requireSupported(flow: OneAgentFlow, actor: RoleConfig): void {
  const [unfit] = lacking('hasGoal', actor);
  if (!flow.asGoal || !unfit) return;
  const fit = HARNESS_NAMES.filter((name) => adapterFor(name).hasGoal);
  throw new UsageError(
    `This flow needs a harness with a built-in goal mode, and ${unfit} has none. Choose one of: ${fit.join(', ')}.`,
  );
}

/** Warnings for features that the flow needs and a harness of the chain lacks. */
export function missingFeatureWarnings(
  flow: Pick<OneAgentFlow, 'effort' | 'sessionSpan'>,
  actor: RoleConfig,
  budget: number | null,
): string[] {
  const unmetered = lacking('countsTokens', actor);
  return [
    ...(budget === null ? [] : unmetered).map(
      (name) => `The ${name} harness reports no tokens, so the budget cannot stop it. Use --for or --max-iterations.`,
    ),
    ...(flow.effort ? unmetered : []).map(
      (name) => `The ${name} harness reports no tokens, so the flow cannot adjust its effort.`,
    ),
    ...((flow.sessionSpan ?? 1) > 1 ? lacking('canResume', actor) : []).map(
      (name) => `The ${name} harness has no sessions, so each of its rounds starts afresh.`,
    ),
  ];
}

function lacking(feature: 'hasGoal' | 'canResume' | 'countsTokens', actor: RoleConfig): string[] {
  const names = [actor, ...actor.fallback].flatMap(({ harness }) => harness ?? []);
  return [...new Set(names)].filter((name) => !adapterFor(name)[feature]);
}
