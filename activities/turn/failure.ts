import { type Failure, NO_FACTS, type Outcome, type TurnFacts } from '../../core/outcome.ts';

export const CUT_SHORT: Failure = { kind: 'error', cause: 'other', detail: 'The turn was ended before it answered.' };

/** A failure that the agent did not report itself, with whatever the turn had produced by then. */
export function failedOutcome(failure: Failure, soFar: TurnFacts = NO_FACTS): Outcome {
  const { text, session, outputTokens, sessionOutputTokens, requests, costUsd, usage } = soFar;
  return { text, session, outputTokens, sessionOutputTokens, requests, costUsd, usage, ...failure };
}
