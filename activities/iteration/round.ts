import type { ChainEntry } from '../../core/chain-schema.ts';
import type { OneAgentFlow, Round } from '../../core/flows/flow.ts';
import { flowNamed } from '../../core/flows/registry.ts';
import { SHARED_SETTINGS, settingsOf, settingValue } from '../../core/flows/settings.ts';
import type { TurnEnd } from '../../core/journal/events.ts';
import { endedForMemory } from '../../core/journal/facts/memory-max.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { TurnView } from '../../core/journal/view.ts';
import type { IterationOutcome } from '../../core/loop/iteration-outcome.ts';
import type { TurnReport } from '../../core/run/call.ts';
import type { StepInput, StepOutputs } from '../../core/steps.ts';
import { clip, oneLine } from '../../core/text.ts';
import { isFinal, lastMessageOf } from '../agents/call.ts';
import { adapterFor, agentOf } from '../agents/harness/registry.ts';
import { takeTurn } from '../agents/take-turn.ts';
import { actorJobs } from '../roles/jobs.ts';
import { paragraphs } from '../roles/prompt.ts';
import { actorSandbox } from '../roles/sandbox-text.ts';
import { undoSection } from '../roles/undone-work.ts';
import { note, verbatimViewOf, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { forgetSpans } from '../workspace/transaction/ledger.ts';
import { Workspace } from '../workspace/workspace.ts';
import { commitWork } from './commit-work.ts';
import { applyUndos } from './undo.ts';

/** Shows the start of the task as the run's goal, and says what the loop has spent so far. */
export function openLoop(launch: Launch): StepOutputs['openLoop'] {
  const { line, rest } = headline(launch.goal ?? '');
  note(launch, { type: 'charter', title: line || launch.run, mission: clip(rest, 2000), criteria: [] }, 'task');
  // A finished loop reuses its round numbers on the same branch.
  if (launch.branch !== null && viewOf(launch).iterations.length === 0) forgetSpans(new Workspace(launch).checkout);
  return {
    outputTokens: viewOf(launch).outputTokens,
    rest: settingValue('rest', SHARED_SETTINGS.rest, launch.flowSettings),
  };
}

/** A round is one step, to minimize the delay between agents. */
export async function round(launch: Launch, call: StepInput<'round'>, signal: AbortSignal): Promise<TurnReport> {
  const n = call.iteration;
  await applyUndos(launch);

  const flow = flowNamed(launch.flow);
  const facts = factsOf(launch, flow, n);
  const atEffort = (entry: ChainEntry): ChainEntry => ({
    ...entry,
    effort: flow.effort?.(facts, agentOf(entry), adapterFor(entry.harness).efforts) ?? entry.effort,
  });
  const withEffort = { ...launch, chains: { ...launch.chains, actor: launch.chains.actor.map(atEffort) } };
  const { sessionSpan, asGoal } = flow;
  const prompt = (): string => {
    // A round begins only once an agent is free for it.
    note(launch, { type: 'iteration_started', n }, `${n}/started`);
    const ended = endedForMemory(viewOf(launch), n - 1);
    // A goal is a condition that the harness tests, and has no place for rules.
    const sandbox = !asGoal && actorSandbox(launch.config, viewOf(launch), n);
    const view = verbatimViewOf(launch);
    const task = paragraphs(flow.prompt(facts), sandbox, actorJobs(launch, view, n), undoSection(view, n - 1));
    return ended ? `${task}\n\nThe last round ran out of memory:\n\n${ended}\n` : task;
  };

  const report = await takeTurn(withEffort, { role: 'actor', call, prompt, sessionSpan, asGoal }, signal);
  await endRound(withEffort, n);
  return report;
}

function factsOf(launch: Launch, flow: OneAgentFlow, n: number): Round {
  const values = [...settingsOf(flow)].map(([key, setting]) => [key, settingValue(key, setting, launch.flowSettings)]);
  const earlier = viewOf(launch).iterations.filter((other) => other.n < n);
  return { n, task: launch.goal ?? '', settings: Object.fromEntries(values), earlier };
}

/** Ends a round, whole or cut short by a stop, and commits it if the loop commits. */
export async function endRound(launch: Launch, n: number): Promise<void> {
  const round = iterationOf(viewOf(launch), n);
  if (round?.endedAt !== null) return;
  const last = round.turns.at(-1);
  const commits = launch.branch !== null && last !== undefined;
  const changed = commits ? (await commitWork(launch, { iteration: n })).changed : null;
  // A wait for a limit, with nothing done, is not a round.
  if (!last || !(changed || round.turns.some(agentRan))) return note(launch, { type: 'iteration_dropped', n });

  const end = isFinal(last) ? last.end : null;
  const did = end
    ? end.detail || headline(lastMessageOf(launch, last)).line || 'It said nothing.'
    : 'Cut short by a stop.';
  note(launch, { type: 'iteration_ended', n, outcome: outcomeOf(end, changed), did }, `${n}/ended`);
}

export function agentRan(turn: TurnView): boolean {
  return isFinal(turn) || turn.end?.ending === 'cut' || turn.end?.ending === 'lost' || Boolean(turn.end?.outputTokens);
}

/** Without git `changed` is unknown, and whatever an agent did is in the tree. */
function outcomeOf(end: TurnEnd | null, changed: boolean | null): IterationOutcome {
  if (changed) return 'kept';
  if (end && end.ending !== 'ok') return 'failed';
  return changed === false || end?.silent ? 'unchanged' : 'kept';
}

const FRONT_MATTER = /^---\n\w+:.*?\n---\n/s;

/** The first line of some Markdown that has words in it, without its marker, and the text after that line. */
export function headline(text: string): { line: string; rest: string } {
  const lines = text.replace(FRONT_MATTER, '').split('\n');
  const first = lines.findIndex((line) => /[\p{L}\p{N}]/u.test(line));
  const line = (lines[first] ?? '').replace(/^\s*(#+|[-*]( \[.\])?)\s/, '');
  const rest = lines.slice(first + 1).join('\n');
  return { line: oneLine(line, 200), rest: rest.trim() };
}
