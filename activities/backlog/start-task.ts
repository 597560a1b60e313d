import { charterForTask, TASK_CHARTER_PATH } from '../../core/backlog/charter.ts';
import { isFinished, spentBy } from '../../core/backlog/progress.ts';
import type { TaskProgress, TaskView } from '../../core/backlog/state.ts';
import type { Task } from '../../core/backlog/task.ts';
import { taskConfig } from '../../core/backlog/task-config.ts';
import { parseCharter } from '../../core/charter/parse.ts';
import { UsageError } from '../../core/errors.ts';
import { lastEndedNumber } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { THREE_ROLES } from '../../core/run/flow.ts';
import { oneLine } from '../../core/text.ts';
import { closeLaunch } from '../launch/close.ts';
import { noteControl } from '../launch/control.ts';
import { type LaunchPlan, prepareLaunch } from '../launch/prepare.ts';
import { brokenChecks, noteTask, readTasks } from '../store/backlog.ts';
import { nextCharter } from '../store/charter.ts';
import { digest } from '../store/digest.ts';
import { savedWithEntryValues } from '../store/environment.ts';
import { note, readView, verbatimViewOf, viewOf } from '../store/journal.ts';
import { type Launch, readLaunch } from '../store/launch.ts';
import { isLive, runIdOf, worktreePath } from '../store/runs.ts';
import { readTaskRequests } from '../store/task-requests.ts';
import { withGitEnvironment } from '../workspace/git/command.ts';
import { branchRef, resolveCommit, taskBranch } from '../workspace/git/refs.ts';
import { launchEnvironment } from '../workspace/sandbox/outside.ts';
import { readLedger } from '../workspace/transaction/ledger.ts';
import { Workspace } from '../workspace/workspace.ts';

/**
 * Prepares the launch of a task's run, whose workflow the backlog's then starts. A task that an earlier launch of the
 * backlog left finished goes straight to the merge queue. It is safe to repeat.
 */
export async function startTask(backlog: Launch, listed: TaskView): Promise<void> {
  const task = readTasks(backlog.runId).find(({ id }) => id === listed.id);
  if (!task) throw new Error(`The task ${listed.id} is not in the launch's copy of the list.`);
  try {
    const env = await launchEnvironment(backlog.runId);
    noteTask(backlog, task.id, await withGitEnvironment(env, () => launchOrQueue(backlog, task, listed)));
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const reason = `It could not be started. ${oneLine(error.message, 600)}`;
    noteTask(backlog, task.id, { state: 'failed', reason, endedAt: Date.now() });
  }
}

async function launchOrQueue(backlog: Launch, task: Task, listed: TaskView): Promise<Partial<TaskProgress>> {
  const run = `${backlog.run}.${task.id}`;
  const runId = runIdOf(backlog.origin, run);
  const earlier = readView(runId) && readLaunch(runId);
  if (earlier && (earlier.task?.runId !== backlog.runId || earlier.task.id !== task.id))
    throw new UsageError(`Another run here is named "${run}". Give the task another id.`);
  const running = (launch: Launch): Partial<TaskProgress> => ({
    ...{ state: 'running', stage: 'starting', run, runId, branch: launch.branch, ...spentBy(viewOf(launch)) },
    ...{ startedAt: listed.startedAt ?? launch.startedAt, endedAt: null },
  });

  if (earlier && isLive(earlier)) {
    if (earlier.task?.launch === backlog.id && viewOf(earlier).launch === earlier.id) return running(earlier);
    await closeLaunch(earlier, { reason: 'user' });
  }
  if (earlier) tellOfUndos(backlog, earlier);
  if (earlier && listed.sentBack === 0 && (await isReadyToMerge(earlier, task)))
    return { ...running(earlier), stage: 'merge_queue', endedAt: viewOf(earlier).stopped?.at ?? null };

  const { address, namespace, uiUrl } = viewOf(backlog).temporal;
  const cluster = { address, namespace, uiUrl, embedded: backlog.cluster === null };
  const launch = await prepareLaunch(planTask(backlog, task, { run, runId, continued: Boolean(earlier) }), cluster);
  for (const { id, text } of steeringFor(backlog, viewOf(launch))) noteControl(launch, { id, kind: 'steer', text });
  return running(launch);
}

/** All that a task's launch takes from the backlog's. */
function planTask(backlog: Launch, task: Task, own: { run: string; runId: string; continued: boolean }): LaunchPlan {
  const { origin, fileConfig, ownerKey, chains, deadline, charterPath } = backlog;
  const { run, runId, continued } = own;
  const { repository, owner, branch: from } = viewOf(backlog);
  const branch = taskBranch(backlog.run, task.id);
  const text = charterForTask(task, charterPath ? nextCharter(backlog) : null, brokenChecks(backlog, runId));
  return {
    ...{ runId, run, flow: THREE_ROLES, origin, dir: worktreePath(runId), branch, repository, owner, ownerKey },
    ...{ charterPath: TASK_CHARTER_PATH, charter: parseCharter(text, `the task ${task.id}`), goal: null },
    config: taskConfig(backlog.config, { run, branch, continued, backlogCharter: charterPath }),
    ...{ fileConfig, deadline, env: savedWithEntryValues(backlog.runId), notes: [] },
    // The agents that were logged out are on the shared board.
    resolved: { chains, probes: [], loggedOut: [], notes: [] },
    task: {
      id: task.id,
      run: backlog.run,
      runId: backlog.runId,
      launch: backlog.id,
      from: from ?? '',
      digest: digestOf(task),
    },
  };
}

/**
 * The steering that a task's run has yet to get: the whole backlog's, which holds until its launch ends, and what
 * was meant for the task before it had a run.
 */
export function steeringFor(backlog: Launch, run: RunView): { id: string; text: string }[] {
  const view = verbatimViewOf(backlog);
  const standing = view.steering.filter(({ at }) => at >= (backlog.backlog?.steeringSince ?? 0));
  const ids = standing.flatMap(({ id, n }) => (n === null ? id : []));
  if (ids.length > 0) note(backlog, { type: 'steered', n: lastEndedNumber(view) + 1, ids });
  const own = readTaskRequests(backlog).steering.filter(({ task }) => task === run.task?.id);
  return [...standing, ...own].filter(({ id }) => !run.steering.some((known) => known.id === id));
}

/** Otherwise the work that the user took out would be merged again as it was. */
function tellOfUndos(backlog: Launch, run: Launch): void {
  const { iterations, undos } = verbatimViewOf(backlog);
  for (const { n } of iterations.filter(({ task, revertedByUser }) => revertedByUser && task === run.task?.id)) {
    const id = `undone-${n}`;
    const reason = undos.find((undo) => undo.iterations.includes(n))?.reason || 'They gave no reason.';
    const text = `The owner took this task's work out of the backlog's branch. It is still in this tree: do the task in another way. ${reason}`;
    if (!viewOf(run).steering.some((known) => known.id === id)) noteControl(run, { id, kind: 'steer', text });
  }
}

/** The user may since have changed the task's text, or committed on its branch. */
async function isReadyToMerge(run: Launch, task: Task): Promise<boolean> {
  if (!isFinished(viewOf(run)) || run.task?.digest !== digestOf(task)) return false;
  const ledger = readLedger(new Workspace(run).checkout);
  return ledger !== null && ledger.head === (await resolveCommit(run.origin, branchRef(ledger.branch)));
}

function digestOf({ title, description, checks }: Task): string {
  return digest(JSON.stringify([title, description, checks]), 12);
}
