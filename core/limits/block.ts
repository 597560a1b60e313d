import type { Role } from '../chain.ts';
import type { Agent } from '../chain-schema.ts';
import type { UsageWindow } from '../outcome.ts';
import type { Block } from './board.ts';

/** After this many failures in a row, the user is told. */
export const FAILURES_TO_REPORT = 3;

export function covers(block: Block, agent: Agent, role?: Role): boolean {
  if (block.role && role && block.role !== role) return false;
  return block.account === agent.account && (block.scope === 'account' || block.model === agent.model);
}

export function isUsageLimit({ reason }: Pick<Block, 'reason'>): boolean {
  return reason === 'limit' || reason === 'reserve';
}

/** Whether trying again costs nothing, so that it is done every few seconds. */
export function isFreeToProbe({ reason }: Pick<Block, 'reason'>): boolean {
  return reason === 'network' || reason === 'missing';
}

/** Whether the provider or the network, and not the agent's set-up, is at fault. */
export function isTemporary({ reason }: Pick<Block, 'reason'>): boolean {
  return reason === 'transient' || reason === 'network';
}

export function needsUser({ reason, count }: Pick<Block, 'reason' | 'count'>): boolean {
  if (reason === 'auth' || reason === 'credits' || reason === 'overage' || reason === 'model') return true;
  return !isUsageLimit({ reason }) && count >= FAILURES_TO_REPORT;
}

/** A window of a day or longer: the kind that `max_usage` and `reserve` guard. */
export function isLong({ minutes }: Pick<UsageWindow, 'minutes'>): boolean {
  return minutes >= 24 * 60;
}

/** New settings may have removed the cause of any block but a usage limit, so the agent gets another try. */
export function outlastsConfig(block: Block, appliedAt: number): boolean {
  return isUsageLimit(block) || block.since >= appliedAt;
}
