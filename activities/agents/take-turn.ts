import type { ChainEntry, Role } from '../../core/chain.ts';
import { agentLabel } from '../../core/chain.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { TurnView } from '../../core/journal/view.ts';
import type { Board } from '../../core/limits/board.ts';
import { allBlocks, type Choice, choose } from '../../core/limits/choose.ts';
import { observeAll } from '../../core/limits/observe.ts';
import type { Call, CallReport, TurnReport } from '../../core/run/call.ts';
import { StepFailure } from '../../core/run/failure.ts';
import { watchTurn } from '../process/start-turn.ts';
import { readTurn } from '../process/turn-folder.ts';
import { redactFor } from '../store/environment.ts';
import { refuseIfHalted } from '../store/halt.ts';
import { note, viewOf } from '../store/journal.ts';
import { type Launch, turnFolder } from '../store/launch.ts';
import { agentOf } from './harness/registry.ts';
import { beginTry, endTry } from './try.ts';

/** What a role, or a one-agent flow, wants of a turn. */
export interface TurnPlan {
  role: Role;
  call: Call;
  /** Called for each try, once the checkout is ready for it. */
  prompt(occasion: Occasion): string | Promise<string>;
  /** For how many iterations one session is kept. By default each has its own. */
  sessionSpan?: number;
  /** Run the prompt as the agent's own goal. */
  asGoal?: boolean;
}

export interface Occasion {
  entry: ChainEntry;
  /** An earlier try was cut off, and has left work in the tree. */
  interrupted: boolean;
}

/**
 * One attempt at an agent call. It re-attaches to the try that is in flight, or starts the next free entry of the chain.
 * If that try is blocked, it throws, and Temporal's retry is the fallback.
 */
export async function takeTurn(launch: Launch, plan: TurnPlan, signal: AbortSignal): Promise<TurnReport> {
  const turn = pendingTry(launch, plan) ?? (await beginTry(launch, plan, nextEntry(launch, plan).index, signal));
  if (!turn.end) {
    await watchTurn(turnFolder(launch, turn.id), signal);
    await endTry(launch, turn);
  }
  noteBlocks(launch, boardAfter(launch, plan));
  refuseIfHalted(launch);

  const { ending, silent = true } = turn.end ?? {};
  if (!isFinal(turn)) {
    const next = nextEntry(launch, plan);
    throw new StepFailure('Fallback', `${agentLabel(turn.agent)}: ${ending}; going on with ${agentLabel(next.agent)}`);
  }
  return {
    ...reportOf(triesOf(launch, plan)),
    silent,
    ending: ending === 'ok' || ending === 'timeout' ? ending : 'error',
  };
}

/** A try that is running, or whose result an earlier attempt did not live to hand over. */
function pendingTry(launch: Launch, plan: TurnPlan): TurnView | undefined {
  const last = triesOf(launch, plan).at(-1);
  if (!last) return undefined;
  const pending = last.end ? isFinal(last) : readTurn(turnFolder(launch, last.id)).kind !== 'absent';
  return pending ? last : undefined;
}

function nextEntry(launch: Launch, plan: TurnPlan): Extract<Choice, { kind: 'run' }> {
  const { role, call } = plan;
  const chain = launch.chains[role].map(agentOf);
  const choice = choose({
    role,
    chain,
    prefer: call.prefer,
    board: boardAfter(launch, plan),
    limits: launch.config.limits,
    now: Date.now(),
  });
  if (choice.kind === 'run') return choice;
  throw new StepFailure('ChainExhausted', `No agent can be the ${role} now.`, reportOf(triesOf(launch, plan)));
}

function boardAfter(launch: Launch, plan: TurnPlan): Board {
  return observeAll(plan.call.board, reportOf(triesOf(launch, plan)).observations, launch.config.limits);
}

function reportOf(tries: TurnView[]): CallReport {
  const ends = tries.flatMap(({ end }) => end ?? []);
  const sum = (key: 'outputTokens' | 'requests' | 'costUsd'): number =>
    ends.reduce((total, end) => total + (end[key] ?? 0), 0);
  return {
    observations: ends.map((end) => end.observation),
    outputTokens: sum('outputTokens'),
    requests: sum('requests'),
    costUsd: sum('costUsd'),
  };
}

function noteBlocks(launch: Launch, board: Board): void {
  const blocks = allBlocks(board, launch.config.limits);
  const known = viewOf(launch).blocks;
  const same =
    blocks.length === known.length && blocks.every(({ retryAt }, index) => retryAt === known[index]?.retryAt);
  if (!same) note(launch, { type: 'blocks', blocks });
}

/** The folder of a call's tries. The workflow's call number is in it, so a call after a reset never finds an old result. */
export function callId(launch: Launch, { role, call }: Pick<TurnPlan, 'role' | 'call'>): string {
  return `${launch.id}/${call.iteration}-${role}-${call.call}`;
}

/** The tries of a call so far. They are counted in the journal, because crashes raise Temporal's `attempt` too. */
export function triesOf(launch: Launch, plan: TurnPlan): TurnView[] {
  const turns = iterationOf(viewOf(launch), plan.call.iteration)?.turns ?? [];
  return turns.filter(({ id }) => id.startsWith(`${callId(launch, plan)}/`));
}

/** Whether the agent had its turn, well or badly. After any other ending the call goes on with another try. */
export function isFinal({ end }: TurnView): boolean {
  const sign = end?.observation.sign;
  return sign === 'worked' || sign === 'failing';
}

/** What the agent said last, fit to be stored. */
export function wordsOf(launch: Launch, turn: TurnView): string {
  const state = readTurn(turnFolder(launch, turn.id));
  return state.kind === 'finished' ? redactFor(launch.runId, state.result.outcome.text) : '';
}
