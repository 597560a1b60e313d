import { agentLabel } from '../../chain.ts';
import { formatSpan } from '../../text.ts';
import { currentIteration, type RunStatus } from '../select.ts';
import type { RunView } from '../view.ts';
import { awaitedJobs } from './jobs.ts';
import { backlogActivity } from './tasks.ts';
import { userFlowActivity } from './user-flow.ts';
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
    return `interrupted${n ? ` in #${n}` : ''}; its last step was ${formatSpan(now - view.lastEventAt)} ago`;
  }
  if (status === 'paused') return `paused; "ouroboros resume" continues it`;
  if (view.userFlow?.stuck) return `#${view.userFlow.stuck.n} waiting for its flow to be mended`;
  if (status === 'waiting' && !view.waiting) return 'queued for a worker of its pool';
  const next = view.stopping ? '; then it stops' : view.pause ? '; then it pauses' : '';
  const awaited = view.waiting?.reason === 'job' ? awaitedJobs(view).map(({ name }) => name) : [];
  if (awaited.length > 0) return `${WAIT_WORDS.job}: ${awaited.join(', ')}${next}`;
  return `${view.backlog && !view.waiting ? backlogActivity(view) : activity(view, n, now)}${next}`;
}

function activity({ waiting, turn, stage, iterations, userFlow }: RunView, n: number | undefined, now: number): string {
  if (waiting) {
    const left = waiting.until > now ? `${formatSpan(waiting.until - now)} left` : 'due now';
    return `${WAIT_WORDS[waiting.reason]}, ${left}`;
  }
  if (turn)
    return `#${turn.n} ${turn.role} running (${agentLabel(turn.agent)}) for ${formatSpan(now - turn.startedAt)}`;
  if (userFlow && n) return `#${n} ${userFlowActivity(userFlow, now)}`;
  if (stage) return `${n ? `#${n} ` : ''}${STEPS[stage.name]} for ${formatSpan(now - stage.since)}`;
  return iterations.length === 0 ? 'starting' : 'between iterations';
}
