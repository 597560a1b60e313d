import { accountLabel } from '../../chain.ts';
import type { Block, BlockReason } from '../../limits/board.ts';
import type { StopReason } from '../../run/stop.ts';
import type { WaitReason } from '../events.ts';
import type { RunView } from '../view.ts';

/** Each follows "stopped". */
export const STOP_WORDS: Record<StopReason, string> = {
  user: 'on request',
  after: 'when its time was up',
  until: 'at the time that was set',
  max_iterations: 'at its iteration limit',
  max_usage: 'at its usage limit',
  max_cost_usd: 'at its cost limit',
  on_done_accepted: 'with the goal met',
  max_stuck: 'after too many "stuck" verdicts',
  done: 'because its flow is done',
  budget: 'with its token budget spent',
  tasks: 'with no task left to start',
  lost: 'because its workflow or one of its files was lost',
};

export const BLOCK_WORDS: Record<BlockReason, string> = {
  limit: 'usage limit',
  reserve: 'reserve reached',
  transient: 'temporary error',
  network: 'no connection',
  failing: 'turns keep failing',
  overage: 'billing for extra usage',
  auth: 'not logged in',
  credits: 'out of credit',
  model: 'no such model',
  missing: 'not installed',
};

/** What the run is doing while it waits. */
export const WAIT_WORDS: Record<WaitReason, string> = {
  limit: 'waiting for a usage limit to reset',
  reserve: 'waiting, to keep your usage reserve',
  transient: 'backing off after a temporary error',
  network: 'waiting for the network',
  failing: 'backing off after failed turns',
  overage: 'waiting, so as not to pay for extra usage',
  auth: 'waiting for a login',
  credits: 'waiting for credit',
  model: 'waiting for a model that exists',
  missing: 'waiting for a harness to be installed',
  idle: 'resting, with the goal met',
  backoff: 'backing off after no progress',
  rest: 'resting between rounds',
  ci: 'waiting for CI before the goal counts as done',
  job: 'waiting for a job to end',
};

/** The harness with any login of its own, and the model where only that is blocked. */
export function blockedName(block: Pick<Block, 'harness' | 'account' | 'scope' | 'model'>): string {
  return block.scope === 'model' && block.model ? `${accountLabel(block)}/${block.model}` : accountLabel(block);
}

/** `claude: usage limit, resets in 47m`, where `when` gives the "in 47m" of a time that is still to come. */
export function blockLine(block: Block, now: number, when: (at: number) => string): string {
  const retry = block.retryAt > now ? `next try ${when(block.retryAt)}` : 'next try when it is needed';
  const next = block.until !== null && block.until > now ? `resets ${when(block.until)}` : retry;
  return `${blockedName(block)}: ${BLOCK_WORDS[block.reason]}, ${next}`;
}

/** A goal from the command line is both title and mission, and is shown once. */
export function missionBesideTitle({ title, mission }: RunView['goal']): string {
  return mission === title ? '' : mission;
}

export const SAVED_WORK_REMOVED =
  '"ouroboros clean --refs --force" removed the saved copies of the work that had been reverted or set aside.';
