import { agentLabel } from '../../../core/chain.ts';
import { awaitedJobs } from '../../../core/journal/facts/jobs.ts';
import { afterWait, happeningNow, mayEndEarly, stopDuringWait } from '../../../core/journal/facts/now.ts';
import { isThreeRoles, workInFlight } from '../../../core/journal/facts/progress.ts';
import { elapsedMs } from '../../../core/journal/facts/spending.ts';
import { hasOnlyPullRequestsLeft } from '../../../core/journal/facts/tasks.ts';
import { stuckPart } from '../../../core/journal/facts/user-flow.ts';
import { STOP_WORDS, WAIT_WORDS } from '../../../core/journal/facts/words.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { commandLine } from '../../../core/shell.ts';
import { formatSpan } from '../../../core/text.ts';
import type { FoundRun, RunNow } from '../../runs/find.ts';
import { howToGoOn } from '../../runs/guard.ts';
import { liveTools } from '../../status/live.ts';
import { stopConditions } from '../../status/phrases.ts';
import type { Now } from '../data.ts';

export function nowOf(run: FoundRun, { view, status }: RunNow, at: number): Now {
  const running = status === 'running';
  const turn = running ? view.turn : null;
  return {
    at,
    status,
    elapsedMs: elapsedMs(view, status, at),
    headline: capitalized(headlineOf({ view, status }, at)),
    pausing: view.pause !== null,
    stopping: view.stopping,
    stage: running && !view.backlog ? (view.stage?.name ?? null) : null,
    turn: turn && `${agentLabel(turn.agent)} · ${formatSpan(at - turn.startedAt)}`,
    next: nextOf({ view, status }, at),
    // The browser words the deadline, in the reader's time zone.
    stops: stopConditions({ ...view, stops: { ...view.stops, deadline: null } }, at),
    stoppedAt: view.stopped?.at ?? null,
    tools: turn ? liveTools(run, view).slice(-4) : [],
  };
}

/** A turn's clock, a stop's date and what comes next are shown beside the headline, and so are left out of it. */
function headlineOf({ view, status }: RunNow, at: number): string {
  if (view.stopped) return `stopped ${STOP_WORDS[view.stopped.reason]}`;
  if (status === 'paused') return 'paused';
  if (status === 'waiting' && view.userFlow?.stuck) return `round ${view.userFlow.stuck.n} is stuck`;
  if (status === 'waiting' && view.waiting?.reason === 'job' && awaitedJobs(view).length > 0)
    return happeningNow({ ...view, stopping: false, pause: null }, status, at);
  if (status === 'waiting' && view.waiting) return WAIT_WORDS[view.waiting.reason];
  if (status !== 'running') return happeningNow(view, status, at);
  const { turn } = view;
  if (turn) return `the ${isThreeRoles(view) ? `${turn.role} is on iteration` : 'agent is on round'} ${turn.n}`;
  return happeningNow({ ...view, stopping: false, pause: null }, status, at);
}

function nextOf({ view, status }: RunNow, now: number): Now['next'] {
  const untimed = (text: string): Now['next'] => ({ text, at: null });
  const { waiting, stops } = view;
  const inFlight = workInFlight(view);
  if (view.stopped) return untimed(`Nothing more happens by itself. ${howToGoOn(view)}`);
  if (status === 'interrupted') {
    const isLate = stops.deadline && stops.deadline.at <= now;
    if (isLate) return untimed('Nothing happens until its host is back. Its time is up, so it will then stop.');
    return untimed(`Nothing happens until its host is back${view.pause === 'paused' ? ' and you resume it' : ''}.`);
  }
  if (status === 'paused')
    return untimed(`Nothing starts until you resume it, with "${commandLine('ouroboros', 'resume', view.run)}".`);
  if (view.stopping) return untimed(waiting ? 'The run is stopping.' : `The run stops after ${inFlight}.`);
  if (view.userFlow?.stuck)
    return untimed(`The round starts again once its ${stuckPart(view.userFlow.stuck)} is fixed.`);
  const stopsAt = stopDuringWait(view);
  if (stopsAt !== null) return { text: "The run's time is up before the wait ends, so it stops", at: stopsAt };
  if (waiting) {
    const after = view.pause ? 'the run pauses' : afterWait(view, waiting);
    const text = mayEndEarly(waiting) ? `Then ${after}. At the latest, the wait ends` : capitalized(after);
    return { text, at: waiting.until };
  }
  if (view.pause) return untimed(`The run pauses after ${inFlight}.`);
  return status === 'running' ? untimed(stepAfter(view)) : null;
}

function stepAfter(view: RunView): string {
  const stage = view.stage?.name;
  if (hasOnlyPullRequestsLeft(view))
    return 'A failed job or a comment sends its task back. Otherwise the backlog stops.';
  if (view.backlog) return 'Finished tasks are checked and merged, one at a time.';
  if (view.userFlow) return 'Its flow decides what follows.';
  if (!isThreeRoles(view)) return 'Another round follows, unless a stop condition is met.';
  if (stage === 'actor') return 'Its change is then checked and judged.';
  if (stage === 'checks')
    return view.iterations.at(-1)?.turns.length ? 'The critic then judges the change.' : 'The actor then starts.';
  if (stage === 'critic') return 'The change is then kept, held or reverted.';
  return stage === 'orient' ? 'The actor then starts.' : 'Another iteration follows, unless a stop condition is met.';
}

function capitalized(text: string): string {
  return text.replace(/^./, (first) => first.toUpperCase());
}
