import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { lastEndedNumber } from '../../core/journal/select.ts';
import { snapshotOf } from '../../core/journal/snapshot.ts';
import type { RunView } from '../../core/journal/view.ts';
import { StepFailure } from '../../core/run/failure.ts';
import type { StepInput, StepOutputs } from '../../core/steps.ts';
import { record } from '../iteration/record.ts';
import { pushAside, pushRun } from '../pool/push.ts';
import { hasUnpushableWork, keptPath, retireClone } from '../pool/retire-clone.ts';
import { halt } from '../store/halt.ts';
import { forgetJournal, notice, readView, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { isLeased, type LeasedLaunch, readLaunch } from '../store/launch.ts';
import { exclusively } from '../workspace/locks.ts';
import { closeLaunch } from './close.ts';

const LAST_PUSH_PATIENCE_MS = 3000;

/** On a pool an iteration has ended only once it is pushed, so a takeover loses no more than the one in flight. */
export async function recordAndPush(launch: Launch, input: StepInput<'record'>): Promise<StepOutputs['record']> {
  const recorded = await record(launch, input);
  if (!isLeased(launch) || (await pushRun(launch))) return recorded;
  halt(launch);
  throw new StepFailure('Halted', "Someone else has pushed to the run's branch, so this lease is over.");
}

/** The run stops even if the remote is down. Its snapshot then says so, and the worker pushes later. */
export async function closeAndPush(launch: Launch, input: StepInput<'closeLaunch'>): Promise<RunView> {
  const snapshot = await closeLaunch(launch, input);
  if (!isLeased(launch)) return snapshot;
  // The snapshot cannot be corrected once the workflow has ended, so a brief outage is waited out.
  const giveUpAt = Date.now() + LAST_PUSH_PATIENCE_MS;
  for (;;) {
    try {
      await pushStoppedRun(launch);
      break;
    } catch {
      if (Date.now() > giveUpAt) break;
      await sleep(1000);
    }
  }
  const view = viewOf(launch);
  forgetJournal(launch.runId);
  return snapshotOf(view);
}

/** Pushes what a launch that has stopped left in its clone, and then retires the clone. Throws if it cannot push. */
export function pushStoppedRun(launch: LeasedLaunch): Promise<void> {
  const { runId, id, dir } = launch;
  return exclusively(runId, async () => {
    if (!existsSync(dir) || readLaunch(runId)?.id !== id) return;
    const view = readView(runId);
    if (view?.launch !== id || !view.stopped || view.stopped.reason === 'lost') return;
    if (await hasUnpushableWork(dir).catch(() => true)) noteKeptClone(launch, keptPath(dir, id));
    if (!(await pushRun(launch))) await pushAside(launch);
    await retireClone(dir, id);
  });
}

export function noteKeptClone(launch: Launch, dir: string): void {
  const text = `A clone with work that was not pushed is kept in ${dir} on ${hostname()}. Look it over, and delete it.`;
  notice(launch, lastEndedNumber(viewOf(launch)), { kind: 'kept_clone', text });
}

/** Ends the agent and pushes nothing. What was not pushed stays in the clone. */
export async function dropLease(launch: Launch): Promise<void> {
  await closeLaunch(launch, { reason: 'lost' });
}
