import { CancellationScope } from '@temporalio/workflow';
import type { WaitReason } from '../../core/journal/events.ts';
import type { Block } from '../../core/limits/board.ts';
import { formatSpan } from '../../core/text.ts';
import { interruptibleSleep } from './interruptible-sleep.ts';
import { type Run, reasonToStop, Stopping, update } from './run.ts';
import { runStep } from './run-step.ts';

/** Waits on a durable timer, and shows it. A signal ends it early, and a stop throws `Stopping`. */
export async function wait(run: Run, until: number, reason: WaitReason, summary: string): Promise<void> {
  if (reasonToStop(run)) throw new Stopping();
  const { news } = run;
  await runStep(run, 'noteWait', { until, reason }, summary);
  run.unpublished = true;
  await interruptibleSleep(run, until, summary, () => run.news !== news);
}

/**
 * Waits out a block that ends by the host's clock, which need not be the server's. The timer is for the span that the
 * host gave. If it is set or fires late, as after a reboot, the host's `wake` ends it.
 */
export async function waitForHost(run: Run, { retryAt, reason }: Block, ms: number, summary: string): Promise<void> {
  if (reasonToStop(run)) throw new Stopping();
  const [{ news, wakes }, end] = [run, Date.now() + ms];
  await runStep(run, 'noteWait', { until: retryAt, reason }, summary);
  run.unpublished = true;
  await interruptibleSleep(run, end, summary, () => run.news !== news || run.wakes !== wakes);
}

/**
 * One step lasts until the job has ended, so the wait adds nothing to the history. A message cuts it short, and the loop
 * then pauses, continues as new or waits again.
 */
export async function waitForJobs(run: Run): Promise<void> {
  const scope = new CancellationScope();
  const ended = async (): Promise<void> => {
    await runStep(run, 'awaitJobs', {}, 'waiting for a job');
    update(run, { awaitsJob: false });
  };
  run.unpublished = true;
  try {
    await scope.run(() => Promise.race([ended(), interruptibleSleep(run, null, 'waiting until the deadline')]));
  } finally {
    scope.cancel();
  }
}

/** The pause between two iterations. */
export async function rest(run: Run, ms: number, reason: 'idle' | 'backoff' | 'rest'): Promise<void> {
  if (ms <= 0 || run.state.paused) return;
  const why = { idle: 'the goal is met', backoff: 'no progress', rest: 'between rounds' }[reason];
  await wait(run, Date.now() + ms, reason, `resting ${formatSpan(ms)}: ${why}`);
}

export async function holdWhilePaused(run: Run): Promise<void> {
  while (run.state.paused) {
    await runStep(run, 'notePause', {}, 'paused');
    run.unpublished = true;
    if (run.state.paused) await interruptibleSleep(run, null, 'paused until the deadline');
  }
}
