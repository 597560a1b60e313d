import { existsSync, rmSync } from 'node:fs';
import type { RunView } from '../../core/journal/view.ts';
import { StepFailure } from '../../core/run/failure.ts';
import type { StepInput, StepOutputs } from '../../core/steps.ts';
import { record } from '../iteration/record.ts';
import { pushRun } from '../pool/push.ts';
import { halt } from '../store/halt.ts';
import type { Launch } from '../store/launch.ts';
import { isLeased } from '../store/launch.ts';
import { exclusively } from '../workspace/locks.ts';
import { closeLaunch } from './close.ts';

/** On a pool an iteration has ended only once it is pushed, so a takeover loses no more than the one in flight. */
export async function recordAndPush(launch: Launch, input: StepInput<'record'>): Promise<StepOutputs['record']> {
  const recorded = await record(launch, input);
  if (!isLeased(launch) || (await pushRun(launch))) return recorded;
  halt(launch);
  throw new StepFailure('Halted', "Someone else has pushed to the run's branch, so this lease is over.");
}

/** The clone is removed once the remote has all that is in it. */
export async function closeAndPush(launch: Launch, input: StepInput<'closeLaunch'>): Promise<RunView> {
  const snapshot = await closeLaunch(launch, input);
  await exclusively(launch.runId, async () => {
    if (!isLeased(launch) || snapshot.stopped?.reason === 'lost' || !existsSync(launch.dir)) return;
    if (await pushRun(launch)) rmSync(launch.dir, { recursive: true, force: true });
  });
  return snapshot;
}

/** Stops the agent without pushing. Unpushed work stays in the clone until this worker leases the run again. */
export async function dropLease(launch: Launch): Promise<void> {
  await closeLaunch(launch, { reason: 'lost' });
}
