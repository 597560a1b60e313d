// A turn's step also does the short step that always follows it, which saves the iteration a round trip to the server.

import { iterationOf } from '../../core/journal/select.ts';
import { commitWork } from '../iteration/commit-work.ts';
import { presentConflicts } from '../iteration/follow-base.ts';
import { record } from '../iteration/record.ts';
import { actorTurn } from '../roles/actor.ts';
import { scribeTurn } from '../roles/scribe.ts';
import { viewOf } from '../store/journal.ts';
import { isLeased, type Launch, readLaunch } from '../store/launch.ts';
import type { Step } from './activity.ts';

export const actAndCommit: Step<'actorTurn'> = async (launch, input, signal) => {
  await presentConflicts(launch, input.iteration);
  const report = await actorTurn(launch, input, signal);
  // In a pool that is being upgraded, a worker of 0.1.0 may run the workflow, and its history must replay here.
  if (isLeased(launch)) return report;
  return { ...report, change: await tryNow(launch, () => commitWork(launch, input), signal) };
};

export const scribeAndRecord: Step<'scribeTurn'> = async (launch, input, signal) => {
  const report = await scribeTurn(launch, input, signal);
  // A fold is checked against the memory, so after a crash this step would find fault with the one that it had written.
  const folds = iterationOf(viewOf(launch), input.iteration)?.ruled?.foldDue;
  // A pool's record is pushed too. If that lost the lease, the workflow would never learn the turn's cost.
  if (!report.valid || folds || isLeased(launch)) return report;
  return { ...report, recorded: await tryNow(launch, () => record(launch, input), signal) };
};

/** With no result, the workflow asks for the step by itself, so that a fault is reported under that step's name. */
async function tryNow<Result>(
  launch: Launch,
  step: () => Promise<Result>,
  signal: AbortSignal,
): Promise<Result | undefined> {
  // A config may have been applied during the turn.
  Object.assign(launch, readLaunch(launch.runId));
  return signal.aborted ? undefined : step().catch(() => undefined);
}
