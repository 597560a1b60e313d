import { spentBy } from '../../core/backlog/progress.ts';
import { isWorking } from '../../core/backlog/queue.ts';
import { messageOf } from '../../core/errors.ts';
import { currentIteration, lastEndedNumber } from '../../core/journal/select.ts';
import { snapshotOf } from '../../core/journal/snapshot.ts';
import type { RunView } from '../../core/journal/view.ts';
import type { StepInput } from '../../core/steps.ts';
import { endTry } from '../agents/try.ts';
import { finishTaskPullRequests } from '../forge/tasks/watch-tasks.ts';
import { finishPullRequest } from '../forge/watch.ts';
import { closeInterrupted } from '../iteration/close-iteration.ts';
import { writeAndCommit } from '../iteration/commit-own-files.ts';
import { hasUnwrittenConfig, writeAppliedConfig } from '../iteration/settings.ts';
import { applyUndos } from '../iteration/undo.ts';
import { endJobs, settleJobs } from '../jobs/settle.ts';
import { liveTasksOf, noteTask } from '../store/backlog.ts';
import { adoptCharter, charterInForce, nextCharter } from '../store/charter.ts';
import { removeReserve } from '../store/disk-reserve.ts';
import { removeEnvironment } from '../store/environment.ts';
import { halt, lostCause } from '../store/halt.ts';
import { forgetJournal, note, notice, readView, viewOf } from '../store/journal.ts';
import { type Launch, readLaunch } from '../store/launch.ts';
import { exclusively } from '../workspace/locks.ts';
import { Workspace } from '../workspace/workspace.ts';

const RUN_ENDED = 'It ended with the run.';

/** Ends a launch at any step, leaving no agent running and losing no work. It needs only the disk. */
export async function closeLaunch(launch: Launch, { reason }: StepInput<'closeLaunch'>): Promise<RunView> {
  if (isOpen(launch)) {
    // Stop the agent first: the step that monitors it holds the run's lock.
    await endAgent(launch);
    if (launch.backlog && !isReplaced(launch)) await closeTasks(launch);
    await exclusively(launch.runId, async () => {
      if (!isOpen(launch)) return;
      // The step before this one may have moved the run.
      await closeIteration(Object.assign(launch, readLaunch(launch.runId)));
      // The step that held the lock may have started one more.
      await endJobs(launch, RUN_ENDED);
      await settleJobs(launch);
      note(launch, { type: 'stopped', reason: lostCause(launch) ? 'lost' : reason }, 'stopped');
    });
  }
  const view = viewOf(launch);
  if (view.launch === launch.id && !isReplaced(launch)) {
    removeReserve(launch.runId);
    removeEnvironment(launch.runId);
  }
  forgetJournal(launch.runId);
  return snapshotOf(view);
}

/** How a workflow closes its launch. The last kept work is pushed first, while the launch still has its environment. */
export async function pushAndClose(launch: Launch, input: StepInput<'closeLaunch'>): Promise<RunView> {
  if (viewOf(launch).keepsPullRequest && isOpen(launch) && !lostCause(launch)) {
    await endAgent(launch);
    // An undo that came during the last iteration must reach the pull request too.
    await exclusively(launch.runId, async () => {
      if (isOpen(launch)) await closeIteration(Object.assign(launch, readLaunch(launch.runId)));
    });
    if (!isReplaced(launch))
      await (launch.backlog ? finishTaskPullRequests(launch) : finishPullRequest(launch, input.reason));
  }
  return closeLaunch(launch, input);
}

/** Ends the launch's agent and jobs, and keeps another from starting. */
export async function endAgent(launch: Launch): Promise<void> {
  try {
    halt(launch);
  } finally {
    // A full disk must not leave the agent running.
    await Promise.all([
      new Workspace(launch).stopTurn(),
      endJobs(launch, RUN_ENDED),
      ...(launch.backlog ? liveTasksOf(launch) : []).map(endAgent),
    ]);
  }
}

function isOpen(launch: Launch): boolean {
  return !viewOf(launch).stopped && !isReplaced(launch);
}

/** A command and the worker can both close a launch, and the run may be launched again before the second is done. */
function isReplaced({ runId, id }: Launch): boolean {
  return (readLaunch(runId)?.id ?? id) !== id;
}

async function closeTasks(backlog: Launch): Promise<void> {
  await Promise.all(liveTasksOf(backlog).map((task) => closeLaunch(task, { reason: 'user' })));
  for (const { id, runId } of viewOf(backlog).tasks.filter(isWorking)) {
    const run = runId && readView(runId);
    if (run) noteTask(backlog, id, spentBy(run));
  }
}

async function closeIteration(launch: Launch): Promise<void> {
  try {
    const { turn } = viewOf(launch);
    if (turn) await endTry(launch, turn);
    await new Workspace(launch).leave();
    const open = currentIteration(viewOf(launch));
    if (open) await closeInterrupted(launch, open.n);
    await keepProposals(launch);
    await applyUndos(launch);
  } catch (error) {
    const n = viewOf(launch).iterations.at(-1)?.n ?? 0;
    const text = `The last iteration could not be closed, so its work, if any, is still uncommitted in ${launch.dir}: ${messageOf(error)}`;
    notice(launch, n, { kind: 'left_out', text });
  }
}

/** Commits a charter or config that no iteration applied, so that the next launch finds it. */
async function keepProposals(launch: Launch): Promise<void> {
  if (launch.charterPath === null) return;
  if (nextCharter(launch).text === charterInForce(launch).text && !hasUnwrittenConfig(launch)) return;
  await writeAndCommit(launch, { iteration: lastEndedNumber(viewOf(launch)), step: 'close' }, () => {
    const { rewritten } = adoptCharter(launch);
    writeAppliedConfig(launch);
    return { subject: rewritten ? 'Keep the new charter for the next launch' : 'Apply the changed config' };
  });
}
