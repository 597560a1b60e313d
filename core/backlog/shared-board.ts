// The one limit board of a backlog. Turns overlap here, which they never do in a single run.

import { covers, outlastsConfig } from '../limits/block.ts';
import type { Board, Observation } from '../limits/board.ts';
import { type Limits, observeAll } from '../limits/observe.ts';

/**
 * The shared board after a try that began at `startedAt`. One that began before a block was found neither lifts the
 * block by working nor lengthens it by meeting it too. Failing turns may be one task's fault, so they are not shared.
 */
export function afterSharedTry(board: Board, seen: Observation, startedAt: number, limits: Limits): Board {
  const since = board.blocks.filter((block) => covers(block, seen.agent) && block.since >= startedAt);
  const isWeaker = ['worked', 'failing', 'transient', 'network'].includes(seen.sign ?? '') && !seen.overage;
  const isOldNews = since.some(({ reason }) => isWeaker || reason === seen.sign);
  const next = observeAll(board, [isOldNews ? { ...seen, sign: null, overage: false } : seen], limits);
  return { ...next, blocks: next.blocks.filter(({ reason }) => reason !== 'failing') };
}

/** The shared board without what a `refresh` or a `config apply` has made stale. */
export function currentBoard(board: Board, refreshedAt: number, appliedAt: number): Board {
  return {
    ...board,
    blocks: board.blocks.filter((block) => block.since >= refreshedAt && outlastsConfig(block, appliedAt)),
    usage: board.usage.filter(({ at }) => at >= refreshedAt),
  };
}

/** The board by which a task chooses its agents. */
export function boardOfTask(own: Board, shared: Board): Board {
  const failing = own.blocks.filter(({ reason }) => reason === 'failing');
  return { ...own, blocks: [...failing, ...shared.blocks], usage: shared.usage };
}
