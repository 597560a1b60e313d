import type { Failure } from '../../../core/outcome.ts';
import type { Exit } from '../adapter.ts';
import { classifyWording, detailOf } from '../wording/classify.ts';
import type { Tally } from './tally.ts';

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
