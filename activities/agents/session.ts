import type { Agent } from '../../core/chain-schema.ts';
import type { RunView, TurnView } from '../../core/journal/view.ts';
import type { TurnRequest } from '../process/turn.ts';
import type { TurnPlan } from './call.ts';

/** How far back to search for a kept session while a fallback was in use. */
const ITERATIONS_SEARCHED = 200;

/** The session that a try continues: one that a reboot cut off, or one that is kept across iterations. */
export function sessionToResume(
  view: RunView,
  plan: TurnPlan,
  agent: Agent,
  previous: TurnView | undefined,
): TurnRequest['resume'] {
  const { role, call, sessionSpan = 1 } = plan;
  const cutOff = previous?.end?.ending === 'lost' || previous?.end?.ending === 'cut';
  if (sessionSpan <= 1 && !(cutOff && previous.agent.account === agent.account)) return null;

  const own = view.iterations
    .slice(-Math.max(ITERATIONS_SEARCHED, Number.isFinite(sessionSpan) ? sessionSpan : 0))
    .flatMap(({ turns }) => turns)
    .filter((turn) => turn.role === role && turn.agent.account === agent.account && turn.end)
    .filter((turn) => turn.sessionName === plan.sessionName);
  const last = own.at(-1);
  const session = last && sessionOf(last);
  if (!session) return null;

  const inSession = own.filter((turn) => sessionOf(turn) === session);
  if (keepsFailing(inSession)) return null;
  const iterations = new Set([...inSession.map(({ n }) => n), call.iteration]);
  return iterations.size <= sessionSpan ? { session, outputTokens: runningTotal(inSession) } : null;
}

/**
 * The session itself may be what the provider refuses, in any words. Errors that read as the provider's own get more
 * tries, since an overload is likelier, and a new session loses what the old one knew.
 */
function keepsFailing(turns: TurnView[]): boolean {
  const signs = turns.map(({ end }) => end?.observation.sign);
  const recent = signs.slice(signs.lastIndexOf('worked') + 1);
  const count = (wanted: string): number => recent.filter((sign) => sign === wanted).length;
  return count('failing') >= 2 || count('failing') + count('transient') >= 4;
}

function sessionOf({ end, resumes }: TurnView): string | null {
  return end?.ending === 'stale' ? null : (end?.session ?? resumes);
}

/** An interrupted turn reports no total and a refused one may report 0, but the harness keeps counting. */
function runningTotal(turns: TurnView[]): number {
  return turns.reduce((total, { end }) => end?.sessionOutputTokens || total + (end?.outputTokens ?? 0), 0);
}
