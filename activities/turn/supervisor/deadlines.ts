import { formatSpan } from '../../../core/text.ts';
import type { Progress } from '../../harness/adapter.ts';
import type { TurnSpec } from '../spec.ts';
import type { Ending } from './ending.ts';

/** How long a CLI that has answered gets to save its session and exit. */
const ANSWER_GRACE_MS = 3000;

/** Says whether the turn must end now. `heard`: it has just printed something. */
export type Deadlines = (awakeMs: number, progress: Progress, heard: boolean) => Ending | null;

export function deadlinesOf({ timeoutMs, idleTimeoutMs }: TurnSpec): Deadlines {
  let activeAt = 0;
  let answeredAt: number | null = null;
  return (now, progress, heard) => {
    if (heard || progress.toolRunning) activeAt = now;
    answeredAt = progress.answered ? (answeredAt ?? now) : null;

    if (progress.mustEnd) return { kind: 'mustEnd' };
    if (answeredAt !== null) return now - answeredAt >= ANSWER_GRACE_MS ? { kind: 'done' } : null;
    if (now >= timeoutMs) return timeout('turn', `The turn was still running after ${formatSpan(timeoutMs)}.`);
    if (idleTimeoutMs !== null && now - activeAt >= idleTimeoutMs) {
      return timeout('idle', `The agent printed nothing and ran no tool for ${formatSpan(idleTimeoutMs)}.`);
    }
    return null;
  };
}

function timeout(cause: 'turn' | 'idle', detail: string): Ending {
  return { kind: 'failed', failure: { kind: 'timeout', cause, detail } };
}
