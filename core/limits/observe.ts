import type { Role } from '../chain.ts';
import type { Agent } from '../chain-schema.ts';
import type { Config } from '../config/schema.ts';
import type { Outcome } from '../outcome.ts';
import { backoffDelay } from './backoff.ts';
import { covers, isFreeToProbe, isUsageLimit } from './block.ts';
import type { Block, BlockReason, Board, Observation } from './board.ts';

export type Limits = Config['limits'];

/** However the limits are set, a blocked agent is never retried in a hot loop. */
const SHORTEST_BLOCK = 1000;
const PROBE_DELAYS = [2000, 4000, 8000, 15_000, 30_000];

export function observationOf(agent: Agent, role: Role, outcome: Outcome, at: number): Observation {
  const sign = signOf(outcome);
  const wholeAccount = sign === 'auth' || sign === 'credits' || sign === 'missing' || sign === 'network';
  const scope = outcome.kind === 'limit' ? outcome.scope : wholeAccount ? 'account' : 'model';
  const resetsAt = outcome.kind === 'limit' ? outcome.resetsAt : null;
  return { agent, role, at, sign, scope, resetsAt, usage: outcome.usage, overage: outcome.overage };
}

/** Agents that a launch found logged out, as if each had been tried. */
export function loggedOutAt(at: number, agents: Agent[]): Observation[] {
  return agents.map((agent) => ({ agent, at, sign: 'auth', scope: 'account', resetsAt: null, usage: [] }));
}

/** The board after some tries. */
export function observeAll(board: Board, observations: Observation[], limits: Limits): Board {
  return observations.reduce((next, seen) => observe(next, seen, limits), board);
}

export function usageAfter(board: Board, { agent, usage, at }: Observation): Board['usage'] {
  const readings = usage.map((window) => ({ ...window, harness: agent.harness, account: agent.account, at }));
  const older = board.usage.filter(
    (old) => !readings.some((r) => r.account === old.account && r.window === old.window),
  );
  return [...older, ...readings];
}

export function blockFor(seen: Observation, reason: BlockReason, count: number, span: number): Block {
  const { agent, at, scope, resetsAt } = seen;
  return {
    ...{ harness: agent.harness, account: agent.account, scope, model: scope === 'model' ? agent.model : null },
    ...{ reason, count, since: at, until: resetsAt, retryAt: at + span },
    // Another role may do well on the same agent.
    ...(reason === 'failing' && seen.role && { role: seen.role }),
  };
}

function observe(board: Board, observation: Observation, limits: Limits): Board {
  const seen: Observation = observation.overage ? { ...observation, sign: 'overage', scope: 'account' } : observation;
  const { agent, role, sign } = seen;
  const usage = usageAfter(board, seen);
  if (sign === null) return { ...board, usage };

  const own = board.blocks.filter((block) => covers(block, agent, role));
  const blocks = board.blocks.filter((block) => !own.includes(block));
  if (sign === 'worked') return { ...board, usage, blocks };

  // Errors of changing kinds are one streak, or they could go on for ever with nobody told.
  const streak = own.filter((block) => isUsageLimit(block) === isUsageLimit({ reason: sign }));
  const count = Math.max(0, ...streak.map((block) => block.count)) + 1;
  return { ...board, usage, blocks: [...blocks, blockFor(seen, sign, count, blockSpan(seen, sign, count, limits))] };
}

/** A wait fits its cause. */
function blockSpan({ resetsAt, at }: Observation, reason: BlockReason, count: number, limits: Limits): number {
  const backoff = backoffDelay(limits.backoff, count);
  const doubled = (span: number, times: number): number =>
    Math.max(SHORTEST_BLOCK, Math.min(span * 2 ** Math.min(Math.max(0, times), 20), limits.max_cooldown));
  const isPersistent = count >= (limits.transient_strikes ?? Infinity);

  if (isFreeToProbe({ reason })) return backoffDelay(PROBE_DELAYS, count);
  if (reason === 'transient') return isPersistent ? Math.max(backoff, SHORTEST_BLOCK) : backoff;
  // Each of these tries may be paid for, so they keep growing rarer.
  if (reason === 'failing') return isPersistent ? doubled(backoff, count - limits.backoff.length) : 0;
  if (reason === 'overage') return limits.max_cooldown;
  if (resetsAt === null) return doubled(limits.cooldown, count - 1);
  // Providers go on refusing for some minutes past the reset that they state.
  return Math.max(resetsAt > at ? resetsAt - at + limits.grace : backoff, SHORTEST_BLOCK);
}

function signOf(outcome: Outcome): Observation['sign'] {
  switch (outcome.kind) {
    case 'ok':
      return 'worked';
    case 'timeout':
      return outcome.cause === 'idle' ? 'failing' : 'worked';
    case 'transient':
      return outcome.cause ?? 'transient';
    case 'error':
      // As with a turn that runs out of time, another agent would do no better.
      if (outcome.cause === 'memory') return 'worked';
      return outcome.cause === 'model' || outcome.cause === 'missing' ? outcome.cause : 'failing';
    default:
      return outcome.kind;
  }
}
