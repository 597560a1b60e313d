import type { ChainEntry } from '../../core/chain.ts';
import type { OneAgentFlow, Round } from '../../core/flows/flow.ts';
import { flowNamed } from '../../core/flows/registry.ts';
import { settingsOf, settingValue } from '../../core/flows/settings.ts';
import type { TurnReport } from '../../core/run/call.ts';
import type { StepInput } from '../../core/steps.ts';
import { takeTurn } from '../agent/take-turn.ts';
import { adapterFor, agentOf } from '../harness/registry.ts';
import { note, viewOf } from '../journal/write.ts';
import type { Launch } from '../run/launch.ts';
import { endRound } from './end-round.ts';

/** A whole round is one step, so that the next agent starts as soon as may be after this one's exit. */
export async function round(launch: Launch, call: StepInput<'round'>, signal: AbortSignal): Promise<TurnReport> {
  const n = call.iteration;
  note(launch, { type: 'iteration_started', n }, `${n}/started`);
  const flow = flowNamed(launch.flow);
  const facts = factsOf(launch, flow, n);
  const atEffort = (entry: ChainEntry): ChainEntry => ({
    ...entry,
    effort: flow.effort?.(facts, agentOf(entry), adapterFor(entry.harness).efforts) ?? entry.effort,
  });
  const cast = { ...launch, chains: { ...launch.chains, actor: launch.chains.actor.map(atEffort) } };
  const { sessionSpan, asGoal } = flow;
  const prompt = (): string => flow.prompt(facts);

  const report = await takeTurn(cast, { role: 'actor', call, prompt, sessionSpan, asGoal }, signal);
  await endRound(cast, n);
  return report;
}

function factsOf(launch: Launch, flow: OneAgentFlow, n: number): Round {
  const values = [...settingsOf(flow)].map(([key, setting]) => [key, settingValue(key, setting, launch.flowSettings)]);
  const earlier = viewOf(launch).iterations.filter((other) => other.n < n);
  return { n, task: launch.goal ?? '', settings: Object.fromEntries(values), earlier };
}
