import { messageOf } from '../../core/errors.ts';
import { currentIteration } from '../../core/journal/select.ts';
import { snapshotOf } from '../../core/journal/snapshot.ts';
import type { RunView } from '../../core/journal/view.ts';
import type { StepInput } from '../../core/steps.ts';
import { endTry } from '../agent/end-try.ts';
import { keepProposals } from '../iteration/proposals.ts';
import { salvage } from '../iteration/salvage.ts';
import { forgetJournal } from '../journal/read.ts';
import { removeReserve } from '../journal/reserve.ts';
import { note, notice, viewOf } from '../journal/write.ts';
import { leaveCheckout } from './bracket.ts';
import { redactFor, removeEnvironment } from './environment.ts';
import { exclusively } from './exclusive.ts';
import { halt } from './halt.ts';
import { type Launch, readLaunch } from './launch.ts';
import { evict } from './occupant.ts';

/** Ends a launch, at whatever step it stood: no agent is left running, and no work is lost. It needs only the disk. */
export async function closeLaunch(launch: Launch, { reason }: StepInput<'closeLaunch'>): Promise<RunView> {
  if (!viewOf(launch).stopped) {
    // The agent is ended first, since the step that watches it holds the run until then.
    await endAgent(launch);
    await exclusively(launch.runId, async () => {
      if (viewOf(launch).stopped) return;
      // The step before this one may have moved the run.
      await closeIteration(Object.assign(launch, readLaunch(launch.runId)));
      note(launch, { type: 'stopped', reason }, 'stopped');
    });
  }
  const view = viewOf(launch);
  if (view.launch === launch.id) {
    removeReserve(launch.runId);
    removeEnvironment(launch.runId);
  }
  forgetJournal(launch.runId);
  return snapshotOf(view);
}

/** Ends the launch's agent, and keeps another from starting. */
export async function endAgent(launch: Launch): Promise<void> {
  try {
    halt(launch);
  } finally {
    // A full disk must not leave the agent running.
    await evict(launch);
  }
}

async function closeIteration(launch: Launch): Promise<void> {
  try {
    const { turn } = viewOf(launch);
    if (turn) await endTry(launch, turn);
    await leaveCheckout(launch);
    const open = currentIteration(viewOf(launch));
    if (open) await salvage(launch, open.n);
    await keepProposals(launch);
  } catch (error) {
    const n = viewOf(launch).iterations.at(-1)?.n ?? 0;
    const text = `The last iteration could not be closed, so any work of it is still uncommitted in ${launch.dir}: ${redactFor(launch.runId, messageOf(error))}`;
    notice(launch, n, { kind: 'left_out', text });
  }
}
