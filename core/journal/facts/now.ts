import { agentLabel } from '../../chain.ts';
import { commandLine } from '../../shell.ts';
import { formatSpan } from '../../text.ts';
import { currentIteration, lastEndedNumber, type RunStatus } from '../select.ts';
import type { RunView, Wait } from '../view.ts';
import { awaitedJobs } from './jobs.ts';
import { iterationWord } from './progress.ts';
import { backlogActivity } from './tasks.ts';
import { stuckPart, userFlowActivity } from './user-flow.ts';
import { STOP_WORDS, WAIT_WORDS } from './words.ts';

const STEPS = {
  orient: 'reading the charter and the memory',
  actor: "committing the actor's work",
  checks: 'running the checks',
  critic: "applying the critic's verdict",
  scribe: 'writing the record',
  record: 'writing the record',
};

/** What is happening now, as a phrase in lower case that makes sense by itself. */
export function happeningNow(view: RunView, status: RunStatus, now: number): string {
  const n = currentIteration(view)?.n;
  if (view.stopped) return `stopped ${STOP_WORDS[view.stopped.reason]}, ${formatSpan(now - view.stopped.at)} ago`;
  if (status === 'interrupted') {
    const where =
      view.pause === 'paused'
        ? ' while paused'
        : `${n ? ` in #${n}` : ''}${view.pause ? ', with a pause asked for' : ''}`;
    return `interrupted${where}; its last step was ${formatSpan(now - view.lastEventAt)} ago`;
  }
  // Without a name, the command would go to a task's backlog.
  if (status === 'paused')
    return `paused; "${commandLine('ouroboros', 'resume', ...(view.task ? [view.run] : []))}" continues it`;
  if (view.userFlow?.stuck)
    return `#${view.userFlow.stuck.n} waiting for its ${stuckPart(view.userFlow.stuck)} to be fixed`;
  if (status === 'waiting' && !view.waiting) return 'queued for a worker of its pool';
  const next = view.stopping ? '; then it stops' : view.pause ? '; then it pauses' : '';
  const awaited = view.waiting?.reason === 'job' ? awaitedJobs(view).map(({ name }) => name) : [];
  if (awaited.length > 0) return `${WAIT_WORDS.job}: ${awaited.join(', ')}${next}`;
  if (!view.waiting) return `${view.backlog ? backlogActivity(view) : activity(view, n, now)}${next}`;

  const { reason, until } = view.waiting;
  const stopsAt = stopDuringWait(view);
  if (stopsAt !== null && !view.stopping)
    return `${WAIT_WORDS[reason]}, but the run's time is up first${stopsAt > now ? `, in ${formatSpan(stopsAt - now)}` : ''}`;
  const left = until > now ? `${formatSpan(until - now)} left` : 'due now';
  return `${WAIT_WORDS[reason]}, ${left}${next || `; then ${afterWait(view, view.waiting)}`}`;
}

/** Whether the wait is for an event, and `until` is only its limit. */
export function mayEndEarly({ reason }: Wait): boolean {
  return reason === 'ci' || reason === 'job';
}

/** The run's deadline, if it is sure to fall before the end of the present wait. */
export function stopDuringWait({ waiting, stops: { deadline } }: RunView): number | null {
  return waiting && !mayEndEarly(waiting) && deadline && deadline.at < waiting.until ? deadline.at : null;
}

/** What follows a wait that runs its course. */
export function afterWait(view: RunView, { reason }: Wait): string {
  if (reason === 'ci') return 'the goal counts as done, unless CI has failed';
  if (view.backlog) return 'its tasks go on';
  const n = currentIteration(view)?.n;
  const word = iterationWord(view);
  if (!n) return `${word} ${lastEndedNumber(view) + 1} starts`;
  return `${word} ${n} ${reason === 'job' ? 'goes on' : 'is tried again'}`;
}

function activity({ turn, stage, iterations, userFlow }: RunView, n: number | undefined, now: number): string {
  if (turn)
    return `#${turn.n} ${turn.role} running (${agentLabel(turn.agent)}) for ${formatSpan(now - turn.startedAt)}`;
  if (userFlow && n) return `#${n} ${userFlowActivity(userFlow, now)}`;
  if (stage) return `${n ? `#${n} ` : ''}${STEPS[stage.name]} for ${formatSpan(now - stage.since)}`;
  return iterations.length === 0 ? 'starting' : 'between iterations';
}
