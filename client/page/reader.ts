import type { RunView } from '../../core/journal/view.ts';
import { readBaseDistance } from '../runs/base.ts';
import type { FoundRun } from '../runs/find.ts';
import type { Missing, Parts, WholeChange } from './data.ts';
import { historyOf } from './model/history.ts';
import { nowOf } from './model/now.ts';
import { overviewOf } from './model/overview.ts';
import { followDecisions, tasksOf } from './model/tasks.ts';
import type { DiffPart } from './repository/diff.ts';
import { followRepository, type Repository } from './repository/follow.ts';
import { openLanding } from './repository/landing.ts';

export interface Reading {
  view: RunView;
  parts: Parts;
  repository: Repository;
}

export interface Reader {
  read(): Promise<Reading>;
  /** The run's whole change, as it would land. */
  change(part: DiffPart): Promise<WholeChange | Missing>;
  close(): Promise<void>;
}

/** Reads a run for its page. It writes nothing to the run or its repository. */
export function openReader(run: FoundRun): Reader {
  const follower = followRepository(run.launch);
  const landing = run.launch && openLanding(run.launch);
  const decisionsOfTasks = followDecisions();
  let pending: Promise<Reading> | null = null;

  const readOnce = async (): Promise<Reading> => {
    const state = await run.read();
    const { view } = state;
    const repository = await follower.read(view);
    const { memory, figures } = repository;
    const at = Date.now();
    const now = nowOf(run, state, at);
    const overview = overviewOf(run, state, at, await readBaseDistance(run, view));
    if (view.backlog && run.launch) overview.decisions = decisionsOfTasks(view);
    return {
      view,
      repository,
      parts: { now, overview, history: historyOf(view, memory), tasks: tasksOf(state, at), memory, figures },
    };
  };

  return {
    read() {
      // Requests that overlap share one reading.
      pending ??= readOnce().finally(() => {
        pending = null;
      });
      return pending;
    },
    async change(part) {
      const elsewhere = async (): Promise<Missing> => ({
        missing: `The repository is on ${(await run.read()).view.host}. Open the page there for this.`,
      });
      return landing ? landing.read(part) : elsewhere();
    },
    async close() {
      await Promise.allSettled([pending]);
      follower.close();
      landing?.close();
    },
  };
}
