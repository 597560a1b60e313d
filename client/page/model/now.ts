import { agentLabel } from '../../../core/chain.ts';
import { happeningNow } from '../../../core/journal/digest/now.ts';
import { isThreeRoles } from '../../../core/journal/digest/progress.ts';
import { elapsedMs } from '../../../core/journal/digest/spending.ts';
import { formatSpan } from '../../../core/text.ts';
import type { FoundRun, RunNow } from '../../runs/find.ts';
import { liveTools } from '../../status/live.ts';
import type { Now } from '../data.ts';

export function nowOf(run: FoundRun, { view, status }: RunNow, at: number): Now {
  const running = status === 'running';
  const turn = running ? view.turn : null;
  const phrase = happeningNow(view, status, at);
  const then = view.stopping ? ', then the run stops' : view.pause ? ', then the run pauses' : '';
  return {
    at,
    status,
    elapsedMs: elapsedMs(view, status, at),
    headline: turn
      ? `The ${isThreeRoles(view) ? `${turn.role} is on iteration` : 'agent is on round'} ${turn.n}${then}`
      : phrase.charAt(0).toUpperCase() + phrase.slice(1),
    stage: running ? (view.stage?.name ?? null) : null,
    turn: turn && `${agentLabel(turn.agent)} · ${formatSpan(at - turn.startedAt)}`,
    until: status === 'waiting' ? (view.waiting?.until ?? null) : null,
    tools: turn ? liveTools(run, view).slice(-4) : [],
  };
}
