import type { ChainEntry } from '../../core/chain.ts';
import type { TurnView } from '../../core/journal/view.ts';
import { adapterFor, agentOf } from '../harness/registry.ts';
import { note, viewOf } from '../journal/write.ts';
import { enterCheckout } from '../run/bracket.ts';
import type { Launch } from '../run/launch.ts';
import { occupy } from '../run/occupant.ts';
import type { TurnPlan } from './plan.ts';
import { sessionToResume } from './session.ts';
import { callId, triesOf } from './tries.ts';

/** Readies the checkout, writes the prompt, and starts an entry of the chain under a supervisor. */
export async function beginTry(launch: Launch, plan: TurnPlan, index: number, signal: AbortSignal): Promise<TurnView> {
  const { role, call } = plan;
  const entry = withEffort(launch.chains[role][index], call.effort);
  const agent = agentOf(entry);
  const earlier = triesOf(launch, plan).filter(({ end }) => end);
  const id = `${callId(launch, plan)}/${earlier.length + 1}`;
  const access = role === 'actor' ? 'write' : 'read';

  const { partial } = await enterCheckout(launch, { iteration: call.iteration, turn: id, access }, signal);
  const prompt = await plan.prompt({ entry, interrupted: partial });
  const resume = adapterFor(entry.harness).canResume
    ? sessionToResume(viewOf(launch), plan, agent, earlier.at(-1))
    : null;
  note(launch, {
    type: 'turn_started',
    n: call.iteration,
    id,
    role,
    agent,
    promptChars: prompt.length,
    resumes: resume?.session ?? null,
  });

  const { timeout, idle_timeout, keep_background } = launch.config.roles[role];
  await occupy(launch, id, {
    role,
    iteration: call.iteration,
    request: { entry, access, prompt, asGoal: plan.asGoal ?? false, resume },
    timeoutMs: timeout,
    idleTimeoutMs: idle_timeout,
    keepBackground: keep_background,
  });
  const turn = triesOf(launch, plan).at(-1);
  if (!turn) throw new Error(`Iteration ${call.iteration} is not in the journal.`);
  return turn;
}

function withEffort(entry: ChainEntry | undefined, effort: string | null): ChainEntry {
  if (!entry) throw new Error('The chain has no such entry.');
  return effort !== null && adapterFor(entry.harness).efforts.includes(effort) ? { ...entry, effort } : entry;
}
