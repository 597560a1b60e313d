import { iterationOf } from '../../core/journal/select.ts';
import { THREE_ROLES } from '../../core/run/flow.ts';
import { isFinal } from '../agent/tries.ts';
import { endRound } from '../flows/end-round.ts';
import { note, viewOf } from '../journal/write.ts';
import type { Launch } from '../run/launch.ts';
import { record } from './record.ts';
import { commitWork } from './work.ts';

/** Closes an iteration that a stop cut short. Its work is committed as held, for the next launch to review first. */
export async function salvage(launch: Launch, n: number): Promise<void> {
  if (launch.flow !== THREE_ROLES) return endRound(launch, n);
  const iteration = iterationOf(viewOf(launch), n);
  if (!iteration) return;
  if (!iteration.ruled) {
    const acted = iteration.turns.length > 0;
    const changed = acted && (iteration.work !== null || (await commitWork(launch, { iteration: n })).changed);
    // A wait for a limit, with nothing done, is not an iteration.
    if (!changed && !iteration.turns.some(isFinal)) return note(launch, { type: 'iteration_dropped', n });
    const nothing = { findings: [], reasons: [], alongWith: [], restore: null, criteria: [], foldDue: false };
    note(
      launch,
      { type: 'ruled', n, verdict: null, action: 'hold', outcome: changed ? 'held' : 'unchanged', ...nothing },
      `${n}/ruled`,
    );
  }
  await record(launch, { iteration: n });
}
