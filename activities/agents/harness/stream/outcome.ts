import type { Failure, Outcome } from '../../../../core/outcome.ts';
import type { Exit, TurnRequest } from '../../../process/turn.ts';
import { classifyWording, detailOf } from '../wording/classify.ts';
import { upcoming } from '../wording/reset.ts';
import type { TurnState } from './turn-state.ts';
import { answerOf } from './turn-state.ts';

const OVERAGE = 'The subscription is used up, and limits.allow_overage does not allow paid extra usage.';

export function hasForbiddenOverage({ limits }: TurnState, request: TurnRequest): boolean {
  return limits.overage && !request.allowOverage;
}

/** The outcome of a finished turn. The provider's reported limits take precedence over the error message. */
export function outcomeOf(state: TurnState, failure: Failure | null, request: TurnRequest, now: number): Outcome {
  const { outputTokens, sessionOutputTokens, requests, costUsd, denied } = state;
  const session = failure?.kind === 'error' && failure.cause === 'session' ? null : state.session;
  const figures = { outputTokens, sessionOutputTokens, requests, costUsd, usage: state.limits.windows };
  const facts = { text: answerOf(state), session, ...figures, ...(denied.length > 0 && { denied }) };
  const { exhausted } = state.limits;
  if (hasForbiddenOverage(state, request) && !exhausted) {
    const billed = { ...facts, overage: true };
    return failure ? { ...billed, kind: 'credits', detail: '' } : { ...billed, kind: 'ok' };
  }
  if (!failure) return { ...facts, kind: 'ok' };
  const resetsAt = upcoming(exhausted?.resetsAt ?? null, now);
  if (hasForbiddenOverage(state, request) && failure.kind !== 'limit') {
    return { ...facts, kind: 'limit', detail: OVERAGE, resetsAt, scope: exhausted?.scope ?? 'account' };
  }
  if (failure.kind !== 'limit' || !exhausted || !resetsAt) return { ...facts, ...failure };
  return { ...facts, ...failure, resetsAt, scope: exhausted.scope };
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}

/** Why a CLI exited without a result. Its stderr is classified only if no tool or model can have written to it. */
export function exitWithoutResult(cli: string, state: TurnState, exit: Exit, tz: string | undefined): Failure {
  const stderr = state.stderrTail.join('\n');
  const started = state.requests > 0 || state.tools.length > 0 || exit.signal !== null;
  if (stderr && !started) return classifyWording(stderr, { now: exit.at, tz });
  const detail = detailOf(`${cli} ${describeExit(exit)} before it gave a result. ${stderr}`);
  return { kind: 'error', cause: 'other', detail };
}
