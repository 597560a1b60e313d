import type { RunView } from '../../core/journal/view.ts';
import { readBaseDistance } from '../runs/base.ts';
import type { FoundRun } from '../runs/find.ts';
import type { Parts } from './data.ts';
import { historyOf } from './model/history.ts';
import { nowOf } from './model/now.ts';
import { overviewOf } from './model/overview.ts';
import { followRepository, type Repository } from './repository/follow.ts';

export interface Reading {
  view: RunView;
  parts: Parts;
  repository: Repository;
}

export interface Reader {
  read(): Promise<Reading>;
  close(): Promise<void>;
}

/** Reads a run for its page. It writes nothing to the run or its repository. */
export function openReader(run: FoundRun): Reader {
  const follower = followRepository(run.launch);
  let pending: Promise<Reading> | null = null;

  const readOnce = async (): Promise<Reading> => {
    const state = await run.read();
    const { view } = state;
    const repository = await follower.read(view);
    const { memory, figures } = repository;
    const at = Date.now();
    const now = nowOf(run, state, at);
    const overview = overviewOf(run, state, at, await readBaseDistance(run, view));
    return { view, repository, parts: { now, overview, history: historyOf(view), memory, figures } };
  };

  return {
    read() {
      // Requests that overlap share one reading.
      pending ??= readOnce().finally(() => {
        pending = null;
      });
      return pending;
    },
    async close() {
      await Promise.allSettled([pending]);
      follower.close();
    },
  };
}
