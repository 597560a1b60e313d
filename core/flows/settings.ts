import { expected, parseDuration, plain, readNumber } from '../config/quantities.ts';
import type { OneAgentFlow, Setting } from './flow.ts';

/** A loop's settings, saved between launches. */
export interface FlowSettings {
  /** Each as written, or its default. */
  written: Record<string, string>;
  /** The program that the `-c` file named, for the harness that runs any program. */
  command: string[] | null;
}

/** The settings of every flow. */
export const SHARED_SETTINGS = {
  budget: { summary: 'millions of output tokens, 0 for no limit', byDefault: '10', parse: parseBudget },
  rest: { summary: 'seconds between rounds', byDefault: '0', parse: parseDuration },
} satisfies Record<string, Setting<unknown>>;

export function settingsOf(flow: OneAgentFlow): Map<string, Setting<unknown>> {
  return new Map(Object.entries({ ...SHARED_SETTINGS, ...flow.settings }));
}

export function settingValue<Value>(key: string, setting: Setting<Value>, settings: FlowSettings | undefined): Value {
  return setting.parse(settings?.written[key] ?? setting.byDefault);
}

/** In tokens. `null` is no limit, as for a three-role run. */
export function budgetOf(settings: FlowSettings | undefined): number | null {
  return settings ? settingValue('budget', SHARED_SETTINGS.budget, settings) : null;
}

function parseBudget(text: string): number | null {
  const millions = readNumber(plain(text));
  if (millions === null) throw expected('millions of output tokens, such as 10 or 0.5, or 0 for no limit', text);
  return millions === 0 ? null : Math.max(1, Math.round(millions * 1e6));
}
