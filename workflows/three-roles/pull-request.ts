import { condition } from '@temporalio/workflow';
import { type DoneOutcome, doneStands } from '../../core/forge/state.ts';
import type { Ruling } from '../../core/loop/ruling.ts';
import { formatSpan } from '../../core/text.ts';
import { interruptibleSleep } from '../run/interruptible-sleep.ts';
import type { Run } from '../run/run.ts';
import { runStep } from '../run/run-step.ts';

/** Keeps the pull request up to date beside the iterations. The step returns only with news, so a quiet night adds no history. */
export async function watchPullRequest(run: Run): Promise<never> {
  for (;;) {
    await condition(() => run.policy.ciWait !== null);
    const known = run.pullRequest ?? null;
    const news = await runStep(run, 'watchPullRequest', { known }, 'watch the pull request');
    run.pullRequest = news;
    run.unpublished = true;
    // Either ends a rest.
    if ((news.unread && !known?.unread) || (known?.ci === 'red' && news.ci === 'clear')) run.news++;
  }
}

/** An accepted "done" waits for CI on its work, and is rejected if that fails or a reviewer has asked for more. */
export async function confirmDone(run: Run, iteration: number, ruling: Ruling): Promise<Ruling> {
  const { ciWait } = run.policy;
  if (ciWait === null || ruling.verdict !== 'done_accepted') return ruling;
  const until = Date.now() + ciWait;
  const summary = `waiting up to ${formatSpan(ciWait)} for CI`;
  const isOver = (): boolean =>
    outcomeOf(run, iteration) !== null || run.state.redirected || run.policy.ciWait === null;
  await runStep(run, 'noteWait', { until, reason: 'ci' }, summary);
  run.unpublished = true;
  await interruptibleSleep(run, until, summary, isOver);
  // Steering has cut the wait short, and the "done" does not count anyway.
  if (outcomeOf(run, iteration) === null && isOver()) return ruling;
  const outcome = outcomeOf(run, iteration) ?? 'timeout';
  await runStep(run, 'settleDone', { iteration, outcome }, `done #${iteration}: ${outcome}`);
  return doneStands(outcome) ? ruling : { ...ruling, verdict: 'done_rejected' };
}

export function hasUnreadFeedback({ pullRequest, policy }: Run): boolean {
  return policy.ciWait !== null && pullRequest?.unread === true;
}

function outcomeOf({ pullRequest: news }: Run, iteration: number): DoneOutcome | null {
  if (!news || news.through < iteration) return null;
  if (news.ci === 'red') return 'red';
  if (news.unread) return 'feedback';
  return news.ci === 'clear' ? 'clear' : null;
}
