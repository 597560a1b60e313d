import { setTimeout as sleep } from 'node:timers/promises';
import { boardOfTask } from '../../core/backlog/shared-board.ts';
import { agentLabel } from '../../core/chain.ts';
import { awaitedJobs, isForJob } from '../../core/journal/facts/jobs.ts';
import type { TurnView } from '../../core/journal/view.ts';
import { FAILURES_TO_REPORT, isFreeToProbe, outlastsConfig } from '../../core/limits/block.ts';
import type { Block, Board } from '../../core/limits/board.ts';
import { allBlocks, type Choice, choose } from '../../core/limits/choose.ts';
import { observeAll } from '../../core/limits/observe.ts';
import type { CallReport, TurnReport } from '../../core/run/call.ts';
import { StepFailure } from '../../core/run/failure.ts';
import { serveJobRequests } from '../jobs/serve.ts';
import { settleJobs } from '../jobs/settle.ts';
import { watchTurn } from '../process/start-turn.ts';
import { readTurn } from '../process/turn-folder.ts';
import { readShared, shareTry } from '../store/backlog.ts';
import { throwIfHalted } from '../store/halt.ts';
import { note, viewOf } from '../store/journal.ts';
import { type Launch, turnFolder } from '../store/launch.ts';
import { isFinal, type TurnPlan, triesOf } from './call.ts';
import { agentOf } from './harness/registry.ts';
import { beginTry, endTry } from './try.ts';

/** With this many probes in one call, the host waits for a quarter of an hour before the workflow is involved again. */
const MAX_PROBES = 30;
const POLL_MS = 200;

/**
 * One attempt at an agent call. It re-attaches to the try that is in flight, or starts the next free entry of the chain.
 * If that try is blocked, it throws, and Temporal's retry is the fallback.
 */
export async function takeTurn(launch: Launch, plan: TurnPlan, signal: AbortSignal): Promise<TurnReport> {
  const started = pendingTry(launch, plan) ?? (await beginFreeTry(launch, plan, signal));
  if (!started.end) {
    await serveJobRequests(launch, started, watchTurn(turnFolder(launch, started.id), signal), signal);
    await endTry(launch, started, plan.problemWith);
  }
  await settleJobs(launch);
  const turn = triesOf(launch, plan).at(-1) ?? started;
  shareTry(launch, turn);
  const report = reportOf(launch, plan);
  noteBlocks(launch, report.board);
  throwIfHalted(launch);

  const { ending, silent = true } = turn.end ?? {};
  const view = viewOf(launch);
  const jobs = plan.role === 'actor' && { forJob: isForJob(view, turn.n), awaitsJob: awaitedJobs(view).length > 0 };
  if (isFinal(turn))
    return { ...report, ...jobs, silent, ending: ending === 'ok' || ending === 'timeout' ? ending : 'error' };
  const next = chooseOrThrow(launch, plan);
  const goingOn = next.kind === 'run' ? `going on with ${agentLabel(next.agent)}` : 'trying again soon';
  throw new StepFailure('Fallback', `${agentLabel(turn.agent)}: ${ending}; ${goingOn}`);
}

/** A try that is running, or whose activity attempt died before returning its result. */
function pendingTry(launch: Launch, plan: TurnPlan): TurnView | undefined {
  const last = triesOf(launch, plan).at(-1);
  if (!last) return undefined;
  const pending = last.end ? isFinal(last) : readTurn(turnFolder(launch, last.id)).kind !== 'absent';
  return pending ? last : undefined;
}

async function beginFreeTry(launch: Launch, plan: TurnPlan, signal: AbortSignal): Promise<TurnView> {
  // A crash may have come between a try's end and the sharing of it.
  for (const earlier of triesOf(launch, plan).slice(-1)) shareTry(launch, earlier);
  const index = await freeEntry(launch, plan, signal);
  // While the checkout is readied, another task of the backlog may find the agent blocked.
  const confirm = (): void => {
    const choice = chooseOrThrow(launch, plan);
    if (choice.kind !== 'run' || choice.index !== index)
      throw new StepFailure('Fallback', 'Another task has met a block.');
  };
  return beginTry(launch, plan, index, signal, launch.task && confirm);
}

async function freeEntry(launch: Launch, plan: TurnPlan, signal: AbortSignal): Promise<number> {
  for (; ; await sleep(POLL_MS, null, { signal })) {
    throwIfHalted(launch);
    const choice = chooseOrThrow(launch, plan);
    if (choice.kind === 'run') return choice.index;
    const { retryAt: until, reason } = choice.block;
    if (viewOf(launch).waiting?.until !== until) note(launch, { type: 'waiting', until, reason });
  }
}

/** Returns a wait only if the host should do it. Any other is the workflow's, on a durable timer. */
function chooseOrThrow(launch: Launch, plan: TurnPlan): Exclude<Choice, { kind: 'stand_in' }> {
  const { role, call, needsAgent } = plan;
  const report = reportOf(launch, plan);
  const now = Date.now();
  const chain = (plan.chain ?? launch.chains[role]).map(agentOf);
  const { limits } = launch.config;
  const choice = choose({ role, chain, prefer: call.prefer, board: report.board, limits, now, needsAgent });
  if (choice.kind === 'run' || (choice.kind === 'wait' && waitsOnHost(launch, plan, choice.block))) return choice;
  if (launch.task) noteBlocks(launch, report.board);
  const next = choice.kind === 'wait' ? { ...choice, ms: choice.block.retryAt - now } : choice;
  throw new StepFailure('ChainExhausted', `No agent can be the ${role} now.`, { ...report, next });
}

/** A timer for every probe would fill the workflow's history in a day without a network. */
function waitsOnHost(launch: Launch, plan: TurnPlan, block: Block): boolean {
  const tries = triesOf(launch, plan);
  const since = tries[0]?.startedAt;
  if (!since || tries.length >= MAX_PROBES || !isFreeToProbe(block) || block.count <= FAILURES_TO_REPORT) return false;
  const { stopping, pause, stops, refreshedAt, appliedAt } = viewOf(launch);
  return (
    !stopping && !pause && Math.max(refreshedAt, appliedAt) < since && Date.now() < (stops.deadline?.at ?? Infinity)
  );
}

function reportOf(launch: Launch, plan: TurnPlan): CallReport & { board: Board } {
  const ends = triesOf(launch, plan).flatMap(({ end }) => end ?? []);
  const sum = (key: 'outputTokens' | 'requests' | 'costUsd'): number =>
    ends.reduce((total, end) => total + (end[key] ?? 0), 0);
  const observations = ends.map((end) => end.observation);
  const { board } = plan.call;
  const { appliedAt, refreshedAt } = viewOf(launch);
  const before = { ...board, blocks: board.blocks.filter((block) => outlastsConfig(block, appliedAt)) };
  const own = observeAll(before, observations, launch.config.limits);
  const shared = launch.task && readShared(launch.task, refreshedAt);
  return {
    observations,
    board: shared ? boardOfTask(own, shared.board) : own,
    ...(shared && { totalCostUsd: shared.costUsd }),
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
