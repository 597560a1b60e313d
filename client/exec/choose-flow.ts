import type { LaunchPlan } from '../../activities/launch/prepare.ts';
import type { RoleConfig } from '../../core/config/roles.ts';
import { UsageError } from '../../core/errors.ts';
import type { OneAgentFlow } from '../../core/flows/flow.ts';
import { FLOWS, flowName } from '../../core/flows/registry.ts';
import { budgetOf, type FlowSettings, settingsOf } from '../../core/flows/settings.ts';
import { actorFor, missingFeatureWarnings, requireSupported, splitAlias } from './chain.ts';
import type { FlowSite, LoadedFlow } from './load-flow.ts';
import type { SettingTable } from './settings.ts';
import { type NamedChains, namedChains, settingTableOf, splitSettings, takeSettingFlags } from './user-flow.ts';

/** What `exec` needs of the flow that `-f` names, whether it is built in or a user's. */
interface ChosenFlow {
  /** The name of its run, unless one is given. */
  run: string;
  table: SettingTable;
  takeFlags(words: string[]): { flags: Record<string, string>; others: string[] };
  /** `agents` are the values of `-a`. */
  configure(settings: FlowSettings, agents: string[]): ConfiguredFlow;
}

export interface ConfiguredFlow extends Pick<LaunchPlan, 'flowCopy' | 'flowAgents'> {
  flowSettings: FlowSettings;
  actor: RoleConfig;
  warnings: string[];
  /** Like `flowCopy` and `flowAgents`, these are only for a user's flow. */
  named?: NamedChains;
  summary?: string;
}

export async function chooseFlow(typed: string, site: FlowSite, reserved: string[]): Promise<ChosenFlow> {
  const name = flowName(typed);
  const definition = FLOWS.get(name);
  if (definition) return builtIn(name, definition, site.config.roles.actor);
  // It loads a JavaScript parser, which a built-in flow should not wait for.
  const { loadFlow } = await import('./load-flow.ts');
  return usersOwn(await loadFlow(name, site, reserved), site.config.roles.actor);
}

function builtIn(name: string, definition: OneAgentFlow, configured: RoleConfig): ChosenFlow {
  return {
    run: name,
    table: { flow: name, known: settingsOf(definition) },
    takeFlags: (others) => ({ flags: {}, others }),
    configure(flowSettings, agents) {
      const alias = agents.map(splitAlias).find((each) => each.alias)?.alias;
      if (alias)
        throw new UsageError(`${name} has one agent. Leave out "${alias}=": names are for a flow of your own.`);
      const actor = actorFor(agents, configured, flowSettings.command);
      requireSupported(definition, actor);
      return { flowSettings, actor, warnings: missingFeatureWarnings(definition, actor, budgetOf(flowSettings)) };
    },
  };
}

function usersOwn(flow: LoadedFlow, configured: RoleConfig): ChosenFlow {
  return {
    run: flow.run,
    table: settingTableOf(flow),
    takeFlags: (words) => takeSettingFlags(flow, words),
    configure(resolved, agents) {
      const { values, remembered } = splitSettings(flow, resolved);
      const named = namedChains(flow, agents, configured, resolved.command);
      const chains = [...named.values()];
      return {
        ...{ flowSettings: remembered, flowAgents: agents, named, summary: flow.summary },
        flowCopy: { source: flow.source, settings: values },
        actor: chains[0] ?? configured,
        warnings: [...new Set(chains.flatMap((chain) => missingFeatureWarnings({}, chain, budgetOf(resolved))))],
      };
    },
  };
}
