import type { Agent } from '../chain-schema.ts';
import type { UsageWindow } from '../outcome.ts';
import type { Block } from './board.ts';

export function covers(block: Block, agent: Agent): boolean {
  return block.account === agent.account && (block.scope === 'account' || block.model === agent.model);
}

export function needsUser({ reason }: Pick<Block, 'reason'>): boolean {
  return reason === 'auth' || reason === 'credits' || reason === 'model' || reason === 'missing';
}

/** A window of a day or longer: the kind that `max_usage` and `reserve` guard. */
export function isLong({ minutes }: Pick<UsageWindow, 'minutes'>): boolean {
  return minutes >= 24 * 60;
}
