import type { Role } from '../chain.ts';
import type { Agent } from '../chain-schema.ts';
import { covers, isLong, needsUser } from './block.ts';
import type { Block, Board } from './board.ts';
import type { Limits } from './observe.ts';

/** The chain entry to run now, the block to wait for, or a fallback to the rules. */
export type Choice =
  { kind: 'run'; index: number; agent: Agent } | { kind: 'wait'; block: Block } | { kind: 'stand_in' };

interface Situation {
  role: Role;
  chain: Agent[];
  /** The entry to begin at. The ones before it come last. */
  prefer: number;
  board: Board;
  limits: Limits;
  now: number;
}

export function choose({ role, chain, prefer, board, limits, now }: Situation): Choice {
  const active = activeBlocks(board, limits, now);
  const ranked = chain.map((agent, index) => ({ agent, index }));
  const entries = [...ranked.slice(prefer), ...ranked.slice(0, prefer)].map(({ agent, index }) => {
    const blocks = active.filter((block) => covers(block, agent));
    const hard = blocks.filter((block) => block.reason !== 'failing').sort((a, b) => b.retryAt - a.retryAt);
    return { agent, index, failing: blocks.length > hard.length, block: hard[0] };
  });

  for (const { agent, index, block } of [...entries.filter((e) => !e.failing), ...entries.filter((e) => e.failing)]) {
    if (!block) return { kind: 'run', index, agent };
    // Temporary errors are retried on the same agent, until enough count as a limit.
    if (block.reason === 'transient' && role !== 'scribe') return { kind: 'wait', block };
  }
  const blocks = entries.flatMap((entry) => entry.block ?? []).sort((a, b) => a.retryAt - b.retryAt);
  const worthWaiting = role === 'actor' || (role === 'critic' && !blocks.every(needsUser));
  return blocks[0] && worthWaiting ? { kind: 'wait', block: blocks[0] } : { kind: 'stand_in' };
}

/** The board's blocks, and those that follow from usage, which change as soon as the limits do. */
export function allBlocks(board: Board, limits: Limits): Block[] {
  const fromUsage = board.usage.flatMap((reading): Block[] => {
    const { harness, account, fraction, resetsAt, at } = reading;
    // Past a full window a provider either refuses or bills.
    const full = fraction >= 1 && !limits.allow_overage;
    const reserved = isLong(reading) && fraction >= (limits.reserve[harness] ?? Infinity);
    const stated = board.blocks.some((b) => b.account === account && b.scope === 'account' && b.until === resetsAt);
    if (stated || !(full || reserved)) return [];
    const retryAt = resetsAt === null ? at + limits.cooldown : resetsAt + limits.grace;
    const reason = full ? 'limit' : 'reserve';
    return [{ harness, account, scope: 'account', model: null, reason, since: at, until: resetsAt, retryAt }];
  });
  return [...board.blocks, ...fromUsage];
}

function activeBlocks(board: Board, limits: Limits, now: number): Block[] {
  return allBlocks(board, limits).filter((block) => block.retryAt > now);
}
