// How the workflow of 0.1.0 kept the board and chose an agent. Its histories replay through this, so never change it.

import type { Role } from '../chain.ts';
import type { Policy } from '../run/policy.ts';
import { backoffDelay } from './backoff.ts';
import { covers } from './block.ts';
import type { Block, Board, Observation } from './board.ts';
import { allBlocks } from './choose.ts';
import { blockFor, type Limits, usageAfter } from './observe.ts';

export function boardAsReleased(board: Board, observations: Observation[], limits: Limits): Board {
  return observations.reduce((next, seen) => observe(next, seen, limits), board);
}

function observe(board: Board, seen: Observation, limits: Limits): Board {
  if (seen.at < board.refreshedAt) return board;
  const { agent, sign, at, resetsAt } = seen;
  const usage = usageAfter(board, seen);
  if (sign === null) return { ...board, usage };

  const key = `${agent.account} ${agent.model ?? ''}`;
  const { [key]: strikes = 0, ...otherStrikes } = board.strikes;
  const { [key]: relapses = 0, ...otherRelapses } = board.relapses;
  const blocks = board.blocks.filter((block) => !covers(block, agent));
  const cleared = { ...board, usage, blocks, strikes: otherStrikes, relapses: otherRelapses };
  if (sign === 'worked') return cleared;

  if ((sign === 'transient' || sign === 'failing') && strikes + 1 < (limits.transient_strikes ?? Infinity)) {
    const pause = sign === 'transient' ? [blockFor(seen, sign, 1, backoffDelay(limits.backoff, strikes + 1))] : [];
    return { ...board, usage, blocks: [...blocks, ...pause], strikes: { ...otherStrikes, [key]: strikes + 1 } };
  }
  const cooldown = Math.min(limits.cooldown * 2 ** Math.min(relapses, 20), limits.max_cooldown);
  const overdue = resetsAt === null ? cooldown : backoffDelay(limits.backoff, relapses + 1);
  const span = resetsAt !== null && resetsAt > at ? resetsAt - at + limits.grace : overdue;
  const block = blockFor(seen, sign === 'transient' ? 'limit' : sign, relapses + 1, Math.max(span, 1000));
  return { ...cleared, blocks: [...blocks, block], relapses: { ...otherRelapses, [key]: relapses + 1 } };
}

export function chooseAsReleased(
  board: Board,
  { chains, limits }: Policy,
  role: Role,
  prefer: number,
  now: number,
): Block | 'run' | 'stand_in' {
  const active = allBlocks(board, limits).filter((block) => block.retryAt > now);
  const entries = [...chains[role].slice(prefer), ...chains[role].slice(0, prefer)].map((agent) => {
    const blocks = active.filter((block) => covers(block, agent));
    const hard = blocks.filter((block) => block.reason !== 'failing').sort((a, b) => b.retryAt - a.retryAt);
    return { failing: blocks.length > hard.length, block: hard[0] };
  });
  for (const { block } of [...entries.filter((e) => !e.failing), ...entries.filter((e) => e.failing)]) {
    if (!block) return 'run';
    if (block.reason === 'transient' && role !== 'scribe') return block;
  }
  const blocks = entries.flatMap((entry) => entry.block ?? []).sort((a, b) => a.retryAt - b.retryAt);
  const endsByItself = blocks.some(({ reason }) => !['auth', 'credits', 'model', 'missing'].includes(reason));
  return blocks[0] && (role === 'actor' || (role === 'critic' && endsByItself)) ? blocks[0] : 'stand_in';
}
