import type { TurnEnd } from '../../core/journal/events.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { TurnView } from '../../core/journal/view.ts';
import { observationOf } from '../../core/limits/observe.ts';
import { oneLine } from '../../core/text.ts';
import { note, viewOf } from '../journal/write.ts';
import { leaveCheckout } from '../run/bracket.ts';
import { redactFor } from '../run/environment.ts';
import { type Launch, turnFolder } from '../run/launch.ts';
import { quiesce } from '../run/occupant.ts';
import type { TurnResult, TurnState } from '../turn/spec.ts';

/** A turn whose supervisor dies is taken up again this often. Then it has failed. */
const MOST_REVIVALS = 3;

/** Ends whatever is left of a try, takes the checkout back from it, and notes how it went. */
export async function endTry(launch: Launch, turn: TurnView): Promise<void> {
  const { state, endedAt } = await quiesce(turnFolder(launch, turn.id));
  await leaveCheckout(launch);
  const end = state.kind === 'finished' ? finished(turn, state.result) : lost(launch, turn, state, endedAt);
  const detail = oneLine(redactFor(launch.runId, end.detail), 400);
  note(launch, { type: 'turn_ended', n: turn.n, id: turn.id, ...end, detail }, turn.id);
}

function finished(
  { agent, resumes }: TurnView,
  { outcome, startedAt, endedAt, asleepMs, cutShort }: TurnResult,
): TurnEnd {
  const { session, outputTokens, sessionOutputTokens, requests, costUsd } = outcome;
  const stale =
    resumes !== null && outcome.kind === 'error' && (outcome.cause === 'session' || outcome.cause === 'context');
  const observation = observationOf(agent, outcome, endedAt);
  return {
    ...{ session, outputTokens, sessionOutputTokens, requests, costUsd, asleepMs },
    ending: cutShort ? 'cut' : stale ? 'stale' : outcome.kind,
    detail: cutShort || outcome.kind === 'ok' ? '' : outcome.detail,
    silent: outcome.text.trim() === '',
    ms: Math.max(0, endedAt - startedAt - asleepMs),
    observation: cutShort || stale ? { ...observation, sign: null } : observation,
  };
}

function lost(launch: Launch, { id, n, agent, startedAt }: TurnView, state: TurnState, endedAt: number): TurnEnd {
  const progress = 'progress' in state ? state.progress : null;
  const call = id.slice(0, id.lastIndexOf('/') + 1);
  const before =
    iterationOf(viewOf(launch), n)?.turns.filter((turn) => turn.id.startsWith(call) && turn.end?.ending === 'lost') ??
    [];
  const sign = before.length < MOST_REVIVALS ? null : 'failing';
  return {
    ending: 'lost',
    detail: 'Its supervisor died, as in a reboot.',
    session: progress?.session ?? null,
    outputTokens: progress?.outputTokens ?? 0,
    sessionOutputTokens: null,
    requests: 0,
    costUsd: null,
    silent: true,
    ms: Math.max(0, endedAt - startedAt),
    asleepMs: 0,
    observation: { agent, at: endedAt, sign, scope: 'model', resetsAt: null, usage: progress?.usage ?? [] },
  };
}
