import type { TurnEnd } from '../../core/journal/events.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { TurnView } from '../../core/journal/view.ts';
import type { IterationOutcome } from '../../core/loop/iteration-outcome.ts';
import { isFinal, wordsOf } from '../agent/tries.ts';
import { commitWork } from '../iteration/work.ts';
import { note, viewOf } from '../journal/write.ts';
import type { Launch } from '../run/launch.ts';
import { headline } from './headline.ts';

/** Ends a round, whole or cut short by a stop, and commits it if the loop commits. */
export async function endRound(launch: Launch, n: number): Promise<void> {
  const round = iterationOf(viewOf(launch), n);
  if (round?.endedAt !== null) return;
  const last = round.turns.at(-1);
  const commits = launch.branch !== null && last !== undefined;
  const changed = commits ? (await commitWork(launch, { iteration: n })).changed : null;
  // A wait for a limit, with nothing done, is not a round.
  if (!last || !(changed || round.turns.some(gotToWork))) return note(launch, { type: 'iteration_dropped', n });

  const end = isFinal(last) ? last.end : null;
  const did = end ? end.detail || headline(wordsOf(launch, last)).line || 'It said nothing.' : 'Cut short by a stop.';
  note(launch, { type: 'iteration_ended', n, outcome: outcomeOf(end, changed), did }, `${n}/ended`);
}

function gotToWork(turn: TurnView): boolean {
  return isFinal(turn) || turn.end?.ending === 'cut' || turn.end?.ending === 'lost' || Boolean(turn.end?.outputTokens);
}

/** Without git `changed` is unknown, and whatever an agent did is in the tree. */
function outcomeOf(end: TurnEnd | null, changed: boolean | null): IterationOutcome {
  if (changed) return 'kept';
  if (end && end.ending !== 'ok') return 'failed';
  return changed === false || end?.silent ? 'unchanged' : 'kept';
}
