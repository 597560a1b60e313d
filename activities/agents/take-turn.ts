import { agentLabel } from '../../core/chain.ts';
import type { TurnView } from '../../core/journal/view.ts';
import type { Board } from '../../core/limits/board.ts';
import { allBlocks, type Choice, choose } from '../../core/limits/choose.ts';
import { observeAll } from '../../core/limits/observe.ts';
import type { CallReport, TurnReport } from '../../core/run/call.ts';
import { StepFailure } from '../../core/run/failure.ts';
import { watchTurn } from '../process/start-turn.ts';
import { readTurn } from '../process/turn-folder.ts';
import { throwIfHalted } from '../store/halt.ts';
import { note, viewOf } from '../store/journal.ts';
import { type Launch, turnFolder } from '../store/launch.ts';
import { isFinal, type TurnPlan, triesOf } from './call.ts';
import { agentOf } from './harness/registry.ts';
import { beginTry, endTry } from './try.ts';

/**
 * One attempt at an agent call. It re-attaches to the try that is in flight, or starts the next free entry of the chain.
 * If that try is blocked, it throws, and Temporal's retry is the fallback.
 */
export async function takeTurn(launch: Launch, plan: TurnPlan, signal: AbortSignal): Promise<TurnReport> {
  const started = pendingTry(launch, plan) ?? (await beginTry(launch, plan, nextEntry(launch, plan).index, signal));
  if (!started.end) {
    await watchTurn(turnFolder(launch, started.id), signal);
    await endTry(launch, started);
  }
  const turn = triesOf(launch, plan).at(-1) ?? started;
  noteBlocks(launch, boardAfter(launch, plan));
  throwIfHalted(launch);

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

/** A try that is running, or whose activity attempt died before returning its result. */
function pendingTry(launch: Launch, plan: TurnPlan): TurnView | undefined {
  const last = triesOf(launch, plan).at(-1);
  if (!last) return undefined;
  const pending = last.end ? isFinal(last) : readTurn(turnFolder(launch, last.id)).kind !== 'absent';
  return pending ? last : undefined;
}

function nextEntry(launch: Launch, plan: TurnPlan): Extract<Choice, { kind: 'run' }> {
  const { role, call } = plan;
  const chain = launch.chains[role].map(agentOf);
  const now = Date.now();
  const choice = choose({
    role,
    chain,
    prefer: call.prefer,
    board: boardAfter(launch, plan),
    limits: launch.config.limits,
    now,
  });
  if (choice.kind === 'run') return choice;
  const next = choice.kind === 'wait' ? { ...choice, ms: choice.block.retryAt - now } : choice;
  throw new StepFailure('ChainExhausted', `No agent can be the ${role} now.`, {
    ...reportOf(triesOf(launch, plan)),
    next,
  });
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
