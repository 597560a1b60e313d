import { CUT_SHORT, failedOutcome } from './failure.ts';
import { readClaim, readConclusion, readPulse } from './folder.ts';
import { isRunning } from './identity.ts';
import type { TurnState } from './spec.ts';

export function readTurn(folder: string): TurnState {
  const finished = readFinished(folder);
  if (finished) return finished;
  const claim = readClaim(folder);
  if (!claim) return { kind: 'absent' };

  const { startedAt } = claim;
  if (claim.kind === 'withdrawn') {
    const outcome = failedOutcome(CUT_SHORT);
    const result = { outcome, exitCode: null, startedAt, endedAt: startedAt, asleepMs: 0, cutShort: true };
    return { kind: 'finished', result };
  }

  const supervised = claim.kind === 'supervised' && isRunning(claim.supervisor);
  const pulse = readPulse(folder);
  const progress = pulse?.progress ?? null;
  if (supervised) return { kind: 'running', startedAt, progress };
  // The supervisor may have written its result and gone since the first look.
  return readFinished(folder) ?? { kind: 'lost', startedAt, lastSeenAt: pulse?.at ?? startedAt, progress };
}

function readFinished(folder: string): TurnState | null {
  const conclusion = readConclusion(folder);
  return conclusion && { kind: 'finished', result: conclusion.result };
}
