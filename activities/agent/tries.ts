import { iterationOf } from '../../core/journal/select.ts';
import type { TurnView } from '../../core/journal/view.ts';
import { viewOf } from '../journal/write.ts';
import { redactFor } from '../run/environment.ts';
import { type Launch, turnFolder } from '../run/launch.ts';
import { readTurn } from '../turn/state.ts';
import type { TurnPlan } from './plan.ts';

/** The folder of a call's tries. The workflow's call number is in it, so a call after a reset never finds an old result. */
export function callId(launch: Launch, { role, call }: Pick<TurnPlan, 'role' | 'call'>): string {
  return `${launch.id}/${call.iteration}-${role}-${call.call}`;
}

/** The tries of a call so far. They are counted in the journal, because crashes raise Temporal's `attempt` too. */
export function triesOf(launch: Launch, plan: TurnPlan): TurnView[] {
  const turns = iterationOf(viewOf(launch), plan.call.iteration)?.turns ?? [];
  return turns.filter(({ id }) => id.startsWith(`${callId(launch, plan)}/`));
}

/** Whether the agent had its turn, well or badly. After any other ending the call goes on with another try. */
export function isFinal({ end }: TurnView): boolean {
  const sign = end?.observation.sign;
  return sign === 'worked' || sign === 'failing';
}

/** What the agent said last, fit to be stored. */
export function wordsOf(launch: Launch, turn: TurnView): string {
  const state = readTurn(turnFolder(launch, turn.id));
  return state.kind === 'finished' ? redactFor(launch.runId, state.result.outcome.text) : '';
}
