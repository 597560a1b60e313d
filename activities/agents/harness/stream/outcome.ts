import type { Failure, Outcome } from '../../../../core/outcome.ts';
import type { Exit, TurnRequest } from '../../../process/turn.ts';
import { classifyWording, detailOf } from '../wording/classify.ts';
import { upcoming } from '../wording/reset.ts';
import type { Tally } from './tally.ts';

const OVERAGE = 'The subscription is used up, and limits.allow_overage does not allow paid extra usage.';

export function overspends({ gauge }: Tally, request: TurnRequest): boolean {
  return gauge.overage && !request.allowOverage;
}

/** The outcome of a turn that ended in `failure`, or well. What the provider's gauge shows wins over any wording. */
export function outcomeOf(tally: Tally, failure: Failure | null, request: TurnRequest, now: number): Outcome {
  const { text, outputTokens, sessionOutputTokens, requests, costUsd } = tally;
  const session = failure?.kind === 'error' && failure.cause === 'session' ? null : tally.session;
  const facts = { text, session, outputTokens, sessionOutputTokens, requests, costUsd, usage: tally.gauge.windows };
  if (!failure) return { ...facts, kind: 'ok' };
  const { spent } = tally.gauge;
  const resetsAt = upcoming(spent?.resetsAt ?? null, now);
  if (overspends(tally, request) && failure.kind !== 'limit') {
    return { ...facts, kind: 'limit', detail: OVERAGE, resetsAt, scope: spent?.scope ?? 'account' };
  }
  if (failure.kind !== 'limit' || !spent || !resetsAt) return { ...facts, ...failure };
  return { ...facts, ...failure, resetsAt, scope: spent.scope };
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}

/** Why a CLI went without a result. Its stderr is believed only if no tool or model has had a part in the turn. */
export function unexplainedExit(cli: string, tally: Tally, exit: Exit, tz: string | undefined): Failure {
  const complaint = tally.complaints.join('\n');
  const started = tally.requests > 0 || tally.tools.length > 0 || exit.signal !== null;
  if (complaint && !started) return classifyWording(complaint, { now: exit.at, tz });
  const detail = detailOf(`${cli} ${describeExit(exit)} before it gave a result. ${complaint}`);
  return { kind: 'error', cause: 'other', detail };
}
