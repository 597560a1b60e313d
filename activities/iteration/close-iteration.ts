import type { Ruled } from '../../core/journal/events.ts';
import { iterationOf } from '../../core/journal/select.ts';
import { THREE_ROLES } from '../../core/run/flow.ts';
import { isFinal } from '../agents/call.ts';
import { note, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { revertMadeIn } from '../workspace/revert.ts';
import { Workspace } from '../workspace/workspace.ts';
import { settleArrival } from './arrival.ts';
import { commitWork } from './commit-work.ts';
import { settleMerge } from './follow-base.ts';
import { record } from './record.ts';
import { endRound } from './round.ts';
import { endUserRound } from './user-flow/end-round.ts';

type Resolution = Pick<Ruled, 'verdict' | 'action' | 'outcome' | 'alongWith' | 'restore'>;

/** Closes an iteration that a stop cut short. Its work is committed as held, for the next launch to review first. A merge is taken back. */
export async function closeInterrupted(launch: Launch, n: number): Promise<void> {
  if (launch.backlog) return settleArrival(launch);
  if (launch.flowAgents) return endUserRound(launch, n);
  if (launch.flow !== THREE_ROLES) return endRound(launch, n);
  const iteration = iterationOf(viewOf(launch), n);
  if (!iteration) return;
  const nothing = { findings: [], reasons: [], criteria: [], heldOpen: null, lesson: null, foldDue: false };
  if (!iteration.ruled && iteration.merge) {
    const settled = await settleMerge(launch, n, iteration.merge, false);
    if (iteration.turns.length === 0) return note(launch, { type: 'iteration_dropped', n });
    const action = settled.outcome === 'kept' ? 'keep' : 'revert';
    const reasons = action === 'keep' ? [] : ['A stop cut the merge short, so it was taken back.'];
    note(launch, { type: 'ruled', n, verdict: null, action, ...settled, ...nothing, reasons }, `${n}/ruled`);
  } else if (!iteration.ruled) {
    const acted = iteration.turns.length > 0;
    const changed = acted && (iteration.work !== null || (await commitWork(launch, { iteration: n })).changed);
    // A wait for a limit, with nothing done, is not an iteration.
    if (!changed && !iteration.turns.some(isFinal)) return note(launch, { type: 'iteration_dropped', n });
    note(launch, { type: 'ruled', n, ...(await resolutionOf(launch, n, changed)), ...nothing }, `${n}/ruled`);
  }
  await record(launch, { iteration: n });
}

/** A crash can come between a revert and its journal line. */
async function resolutionOf(launch: Launch, n: number, changed: boolean): Promise<Resolution> {
  const revert = await revertMadeIn(new Workspace(launch).checkout, n);
  if (!revert)
    return { verdict: null, action: 'hold', outcome: changed ? 'held' : 'unchanged', alongWith: [], restore: null };
  const alongWith = revert.iterations.filter((other) => other !== n);
  const outcome = changed ? 'reverted' : 'unchanged';
  return { verdict: 'reject', action: 'revert', outcome, alongWith, restore: revert.restore };
}
