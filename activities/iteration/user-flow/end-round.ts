import { iterationOf } from '../../../core/journal/select.ts';
import type { IterationView } from '../../../core/journal/view.ts';
import type { IterationOutcome } from '../../../core/loop/iteration-outcome.ts';
import { isFinal, lastMessageOf } from '../../agents/call.ts';
import { note, viewOf } from '../../store/journal.ts';
import type { Launch } from '../../store/launch.ts';
import { commitWork } from '../commit-work.ts';
import { agentRan, headline } from '../round.ts';
import { progressOf } from './calls.ts';

/** Ends a round of a user's flow, whole or cut short by a stop, and commits it if the loop commits. */
export async function endUserRound(launch: Launch, n: number): Promise<void> {
  const round = iterationOf(viewOf(launch), n);
  if (round?.endedAt !== null) return;
  const changed = launch.branch === null ? null : (await commitWork(launch, { iteration: n })).changed;
  const { calls, stuck } = progressOf(launch);
  if (!changed && !calls.some(({ result }) => result) && !round.turns.some(agentRan))
    return note(launch, { type: 'iteration_dropped', n });

  const failed = stuck !== null || wasFruitless(launch, n);
  const outcome: IterationOutcome = changed ? 'kept' : failed ? 'failed' : changed === null ? 'kept' : 'unchanged';
  note(launch, { type: 'iteration_ended', n, outcome, did: whatItDid(launch, round) }, `${n}/ended`);
}

/** Agents were asked, and each failed or said nothing. */
export function wasFruitless(launch: Launch, n: number): boolean {
  const turns = iterationOf(viewOf(launch), n)?.turns.filter(isFinal) ?? [];
  return turns.length > 0 && turns.every(({ end }) => end?.ending !== 'ok' || end.silent);
}

function whatItDid(launch: Launch, { turns }: IterationView): string {
  const { calls, stuck, returned } = progressOf(launch);
  if (!returned) return stuck?.problem ?? 'Cut short by a stop.';
  const finished = turns.filter(isFinal);
  const turn = finished.findLast(({ role }) => role === 'actor') ?? finished.at(-1);
  if (!turn) return `Ran ${calls.at(-1)?.summary}`;
  return turn.end?.detail || headline(lastMessageOf(launch, turn)).line || 'It said nothing.';
}
