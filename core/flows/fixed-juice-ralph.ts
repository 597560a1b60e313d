import type { Agent } from '../chain-schema.ts';
import { expected, parseCount, parseDuration, parseFraction } from '../config/quantities.ts';
import type { TurnEnd } from '../journal/events.ts';
import type { OneAgentFlow, Round } from './flow.ts';

interface JuiceSettings {
  juice: number;
  over: number;
  slack: number;
}

export const fixed_juice_ralph: OneAgentFlow<JuiceSettings> = {
  summary: 'ralph_loop, adjusting the effort to keep output tokens per request on target',
  settings: {
    juice: { summary: 'output tokens per model request to aim for', byDefault: '2000', parse: parseCount },
    over: { summary: 'seconds to average over', byDefault: '300', parse: parseWindow },
    slack: {
      summary: 'fraction by which juice may be missed before the effort changes',
      byDefault: '0.15',
      parse: parseFraction,
    },
  },
  prompt: ({ task }) => task,
  effort,
};

/** At most one level from the agent's last turn that made a request. Turns with no request are no evidence. */
function effort({ earlier, settings }: Round<JuiceSettings>, agent: Agent, levels: readonly string[]): string | null {
  const ends = earlier.flatMap(({ turns }) => turns.flatMap(({ end }) => (end?.requests ? end : [])));
  const own = ends.filter(
    ({ observation: { agent: its } }) => its.account === agent.account && its.model === agent.model,
  );
  const at = levels.indexOf(effortOf(own.at(-1)));
  if (at < 0) {
    const inherited = levels.find((level) => level === effortOf(ends.at(-1)));
    return agent.effort ?? inherited ?? levels[Math.floor(levels.length / 2)] ?? null;
  }
  const error = tokensPerRequest(own, settings.over) - settings.juice;
  const step = Math.abs(error) <= settings.juice * settings.slack ? 0 : -Math.sign(error);
  return levels[at + step] ?? effortOf(own.at(-1));
}

/** The window ends at the last turn, so a pause or restart does not empty it. Partial turns count pro rata. */
function tokensPerRequest(ends: TurnEnd[], over: number): number {
  const opens = (ends.at(-1)?.observation.at ?? 0) - over;
  const share = ({ observation, ms }: TurnEnd): number =>
    Math.min(1, Math.max(0, observation.at - opens) / Math.max(1, ms));
  const sum = (key: 'outputTokens' | 'requests'): number =>
    ends.reduce((total, end) => total + end[key] * share(end), 0);
  return sum('outputTokens') / sum('requests');
}

function effortOf(end: TurnEnd | undefined): string {
  return end?.observation.agent.effort ?? '';
}

function parseWindow(text: string): number {
  const ms = parseDuration(text);
  if (ms === 0) throw expected('more than 0 seconds', text);
  return ms;
}
