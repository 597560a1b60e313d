import { agentLabel } from '../../../core/chain.ts';
import { happeningNow } from '../../../core/journal/facts/now.ts';
import { isThreeRoles } from '../../../core/journal/facts/progress.ts';
import { elapsedMs } from '../../../core/journal/facts/spending.ts';
import { STOP_WORDS } from '../../../core/journal/facts/words.ts';
import { formatSpan } from '../../../core/text.ts';
import type { FoundRun, RunNow } from '../../runs/find.ts';
import { liveTools } from '../../status/live.ts';
import type { Now } from '../data.ts';

export function nowOf(run: FoundRun, { view, status }: RunNow, at: number): Now {
  const running = status === 'running';
  const turn = running ? view.turn : null;
  return {
    at,
    status,
    elapsedMs: elapsedMs(view, status, at),
    headline: headlineOf({ view, status }, at),
    stage: running ? (view.stage?.name ?? null) : null,
    turn: turn && `${agentLabel(turn.agent)} · ${formatSpan(at - turn.startedAt)}`,
    until: status === 'waiting' ? (view.waiting?.until ?? null) : null,
    stoppedAt: view.stopped?.at ?? null,
    tools: turn ? liveTools(run, view).slice(-4) : [],
  };
}

/** A turn's clock and a stop's date are shown beside the headline, and so are left out of it. */
function headlineOf({ view, status }: RunNow, at: number): string {
  if (view.stopped) return `Stopped ${STOP_WORDS[view.stopped.reason]}`;
  if (status === 'running' && view.turn) {
    const then = view.stopping ? ', then the run stops' : view.pause ? ', then the run pauses' : '';
    return `The ${isThreeRoles(view) ? `${view.turn.role} is on iteration` : 'agent is on round'} ${view.turn.n}${then}`;
  }
  return happeningNow(view, status, at).replace(/^./, (first) => first.toUpperCase());
}
