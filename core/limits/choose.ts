import type { Role } from '../chain.ts';
import type { Agent } from '../chain-schema.ts';
import { covers, isLong, isTemporary, needsUser } from './block.ts';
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
  /** The rules cannot stand in. By default that holds for the actor. */
  needsAgent?: boolean;
}

export function choose({ role, chain, prefer, board, limits, now, needsAgent = role === 'actor' }: Situation): Choice {
  const all = allBlocks(board, limits);
  const isPersistent = ({ count }: Block): boolean => count >= (limits.transient_strikes ?? Infinity);
  const ranked = chain.map((agent, index) => ({ agent, index }));
  const entries = [...ranked.slice(prefer), ...ranked.slice(0, prefer)].map(({ agent, index }) => {
    const own = all.filter((block) => covers(block, agent, role));
    const [block] = own.filter(({ retryAt }) => retryAt > now).sort((a, b) => b.retryAt - a.retryAt);
    // One that keeps failing goes to the end of the chain for longer than it is blocked.
    const failing = own.some(
      (each) => each.reason === 'failing' && isPersistent(each) && now < each.since + limits.cooldown,
    );
    return { agent, index, block, failing };
  });

  for (const { agent, index, block } of [...entries.filter((e) => !e.failing), ...entries.filter((e) => e.failing)]) {
    if (!block) return { kind: 'run', index, agent };
    // A temporary error is waited out on the same agent, until there have been several in a row.
    if (isTemporary(block) && !isPersistent(block) && role !== 'scribe') return { kind: 'wait', block };
  }

  const blocks = entries.flatMap((entry) => entry.block ?? []).sort((a, b) => a.retryAt - b.retryAt);
  const mayEndByItself = (block: Block): boolean =>
    !needsUser(block) || isTemporary(block) || block.reason === 'failing';
  const worthWaiting = needsAgent || (role === 'critic' && blocks.some(mayEndByItself));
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
    return [{ harness, account, scope: 'account', model: null, reason, count: 1, since: at, until: resetsAt, retryAt }];
  });
  return [...board.blocks, ...fromUsage];
}
