import { accountLabel } from '../../core/chain.ts';
import type { ChainEntry } from '../../core/chain-schema.ts';
import type { TurnEnd } from '../../core/journal/events.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { TurnView } from '../../core/journal/view.ts';
import type { Observation } from '../../core/limits/board.ts';
import { observationOf } from '../../core/limits/observe.ts';
import { outgrewMemory } from '../../core/outcome.ts';
import { oneLine } from '../../core/text.ts';
import { settleJobs } from '../jobs/settle.ts';
import { stopTurn } from '../process/stop-turn.ts';
import type { TurnResult, TurnState } from '../process/turn.ts';
import { digest } from '../store/digest.ts';
import { note, notice, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { turnFolder } from '../store/launch.ts';
import { noteActorPushes } from '../workspace/actor-pushes.ts';
import { type TurnEntry, Workspace } from '../workspace/workspace.ts';
import { callId, type TurnPlan, triesOf } from './call.ts';
import { adapterFor, agentOf } from './harness/registry.ts';
import { sessionToResume } from './session.ts';

/** Readies the checkout, writes the prompt, and starts an entry of the chain under a supervisor. `confirm` may still refuse. */
export async function beginTry(
  launch: Launch,
  plan: TurnPlan,
  index: number,
  signal: AbortSignal,
  confirm?: () => void,
): Promise<TurnView> {
  const { role, call } = plan;
  const entry = withEffort((plan.chain ?? launch.chains[role])[index], call.effort);
  const agent = agentOf(entry);
  const earlier = triesOf(launch, plan).filter(({ end }) => end);
  const id = `${callId(launch, plan)}/${earlier.length + 1}`;
  const access = role === 'actor' ? 'write' : 'read';

  const workspace = new Workspace(launch);
  const entering: TurnEntry = { id, iteration: call.iteration, access };
  const { partial } = await workspace.enter(entering, signal);
  await settleJobs(launch);
  confirm?.();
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
    sessionName: plan.sessionName,
  });

  const { timeout, idle_timeout, keep_background } = launch.config.roles[role];
  await workspace.start(entering, {
    role,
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

/** How often a turn restarts after its supervisor dies, before failing. */
const MAX_RESTARTS = 3;

/** Kills a try's remaining processes, reconciles the checkout, and journals the result. */
export async function endTry(launch: Launch, turn: TurnView, problemWith?: TurnPlan['problemWith']): Promise<void> {
  const { state, endedAt } = await stopTurn(turnFolder(launch, turn.id));
  await noteActorPushes(launch, turn);
  await new Workspace(launch).leave();
  const end =
    state.kind === 'finished' ? finished(turn, state.result, problemWith) : lost(launch, turn, state, endedAt);
  const detail = oneLine(end.detail, 400);
  if (state.kind === 'finished') noteDenials(launch, turn, state.result.outcome.denied ?? []);
  if (state.kind === 'finished' && outgrewMemory(state.result.outcome))
    notice(launch, turn.n, { kind: 'memory', text: `The ${turn.role}'s turn did not finish. ${detail}` });
  note(launch, { type: 'turn_ended', n: turn.n, id: turn.id, ...end, detail }, turn.id);
}

/** Each refused call is reported once in a launch, however many turns try it. */
function noteDenials(launch: Launch, { n, role, agent }: TurnView, denied: string[]): void {
  for (const call of denied) {
    const text = `The ${role} (${accountLabel(agent)}) was denied a tool call: ${call}`;
    note(launch, { type: 'notice', kind: 'denied', n, text, restore: null }, `denied/${digest(text, 12)}`);
  }
}

function finished(
  { agent, role, resumes }: TurnView,
  { outcome, startedAt, endedAt, asleepMs, cutShort }: TurnResult,
  problemWith: TurnPlan['problemWith'],
): TurnEnd {
  const { session, outputTokens, sessionOutputTokens, requests, costUsd } = outcome;
  const stale =
    resumes !== null && outcome.kind === 'error' && (outcome.cause === 'session' || outcome.cause === 'context');
  const seen = observationOf(agent, role, outcome, endedAt);
  const problem = seen.sign === 'worked' ? problemWith?.(outcome.text) : undefined;
  const observation: Observation = problem ? { ...seen, sign: 'failing' } : seen;
  return {
    ...{ session, outputTokens, sessionOutputTokens, requests, costUsd, asleepMs },
    ending: cutShort ? 'cut' : stale ? 'stale' : outcome.kind,
    detail: cutShort ? '' : outcome.kind === 'ok' ? (problem ?? '') : outcome.detail,
    silent: outcome.text.trim() === '',
    ms: Math.max(0, endedAt - startedAt - asleepMs),
    observation: cutShort || stale ? { ...observation, sign: null } : observation,
  };
}

function lost(launch: Launch, { id, n, role, agent, startedAt }: TurnView, state: TurnState, endedAt: number): TurnEnd {
  const progress = 'progress' in state ? state.progress : null;
  const call = id.slice(0, id.lastIndexOf('/') + 1);
  const before =
    iterationOf(viewOf(launch), n)?.turns.filter((turn) => turn.id.startsWith(call) && turn.end?.ending === 'lost') ??
    [];
  const sign = before.length < MAX_RESTARTS ? null : 'failing';
  return {
    ending: 'lost',
    detail: 'Its supervisor died, as in a reboot.',
    session: progress?.session ?? null,
    outputTokens: progress?.outputTokens ?? 0,
    sessionOutputTokens: null,
    requests: 0,
    costUsd: null,
    silent: true,
    ms: Math.max(0, endedAt - startedAt),
    asleepMs: 0,
    observation: { agent, role, at: endedAt, sign, scope: 'model', resetsAt: null, usage: progress?.usage ?? [] },
  };
}
