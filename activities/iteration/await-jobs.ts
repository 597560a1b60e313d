import { setTimeout as sleep } from 'node:timers/promises';
import { awaitedJobs } from '../../core/journal/facts/jobs.ts';
import { currentIteration } from '../../core/journal/select.ts';
import type { StepInput } from '../../core/steps.ts';
import { settleJobs } from '../jobs/settle.ts';
import { throwIfHalted } from '../store/halt.ts';
import { note, noteRecovery, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { applyUndosWhileIdle } from './undo.ts';

const POLL_MS = 250;
/** A job's timeout counts only time awake, so after sleep the job outlasts the wait that was announced. */
const EXTENSION_MS = 10 * 60_000;

/** Returns once no job is waited for, or the owner has steered. */
export async function awaitJobs(launch: Launch, _: StepInput<'awaitJobs'>, signal: AbortSignal): Promise<null> {
  for (; ; await sleep(POLL_MS, null, { signal })) {
    throwIfHalted(launch);
    await settleJobs(launch);
    const view = viewOf(launch);
    const ends = awaitedJobs(view).map(({ startedAt, timeoutMs }) => startedAt + timeoutMs);
    if (ends.length === 0 || view.steering.some(({ n }) => n === null)) return null;
    // The workflow has gone on without this step, which learns of that only at its next heartbeat. A user's flow
    // waits in the middle of a round.
    if (view.pause || view.stopped || (currentIteration(view) && !view.userFlow)) continue;

    const [end, now] = [Math.max(...ends), Date.now()];
    if (view.waiting?.reason !== 'job' || view.waiting.until < now)
      note(launch, { type: 'waiting', until: end > now ? end : now + EXTENSION_MS, reason: 'job' });
    noteRecovery(launch, 'awaitJobs');
    await applyUndosWhileIdle(launch);
  }
}
