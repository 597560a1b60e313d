import type { Agent } from '../chain-schema.ts';
import type { Config } from '../config/schema.ts';
import type { Outcome } from '../outcome.ts';
import { backoffDelay } from './backoff.ts';
import { covers } from './block.ts';
import type { Block, BlockReason, Board, Observation } from './board.ts';

export type Limits = Config['limits'];

/** However the limits are set, a blocked agent is never retried in a hot loop. */
const SHORTEST_BLOCK = 1000;

export function observationOf(agent: Agent, outcome: Outcome, at: number): Observation {
  const sign = signOf(outcome);
  const wholeAccount = sign === 'auth' || sign === 'credits' || sign === 'missing';
  const scope = outcome.kind === 'limit' ? outcome.scope : wholeAccount ? 'account' : 'model';
  return { agent, at, sign, scope, resetsAt: outcome.kind === 'limit' ? outcome.resetsAt : null, usage: outcome.usage };
}

/** The board after some tries. The activity and the workflow both compute it, and so agree. */
export function observeAll(board: Board, observations: Observation[], limits: Limits): Board {
  return observations.reduce((next, seen) => observe(next, seen, limits), board);
}

function observe(board: Board, seen: Observation, limits: Limits): Board {
  if (seen.at < board.refreshedAt) return board;
  const { agent, sign, at } = seen;
  const readings = seen.usage.map((window) => ({ ...window, harness: agent.harness, account: agent.account, at }));
  const older = board.usage.filter(
    (old) => !readings.some((r) => r.account === old.account && r.window === old.window),
  );
  const usage = [...older, ...readings];
  if (sign === null) return { ...board, usage };

  const key = `${agent.account} ${agent.model ?? ''}`;
  const { [key]: strikes = 0, ...otherStrikes } = board.strikes;
  const { [key]: relapses = 0, ...otherRelapses } = board.relapses;
  const blocks = board.blocks.filter((block) => !covers(block, agent));
  const next = { ...board, usage, blocks, strikes: otherStrikes, relapses: otherRelapses };
  if (sign === 'worked') return next;

  const isError = sign === 'transient' || sign === 'failing';
  if (isError && strikes + 1 < (limits.transient_strikes ?? Infinity)) {
    const pause = sign === 'transient' ? [blockFor(seen, sign, backoffDelay(limits.backoff, strikes + 1))] : [];
    return { ...board, usage, blocks: [...blocks, ...pause], strikes: { ...otherStrikes, [key]: strikes + 1 } };
  }
  const block = blockFor(seen, sign === 'transient' ? 'limit' : sign, blockSpan(seen, relapses, limits));
  return { ...next, blocks: [...blocks, block], relapses: { ...otherRelapses, [key]: relapses + 1 } };
}

function blockSpan({ resetsAt, at }: Observation, relapses: number, limits: Limits): number {
  if (resetsAt === null) return Math.min(limits.cooldown * 2 ** Math.min(relapses, 20), limits.max_cooldown);
  // Providers go on refusing for some minutes past the reset that they state.
  return resetsAt > at ? resetsAt - at + limits.grace : backoffDelay(limits.backoff, relapses + 1);
}

function blockFor({ agent, at, scope, resetsAt }: Observation, reason: BlockReason, span: number): Block {
  const retryAt = at + (reason === 'transient' ? span : Math.max(span, SHORTEST_BLOCK));
  const model = scope === 'model' ? agent.model : null;
  return { harness: agent.harness, account: agent.account, scope, model, reason, since: at, until: resetsAt, retryAt };
}

function signOf(outcome: Outcome): Observation['sign'] {
  switch (outcome.kind) {
    case 'ok':
      return 'worked';
    case 'timeout':
      return outcome.cause === 'idle' ? 'failing' : 'worked';
    case 'error':
      return outcome.cause === 'model' || outcome.cause === 'missing' ? outcome.cause : 'failing';
    default:
      return outcome.kind;
  }
}
