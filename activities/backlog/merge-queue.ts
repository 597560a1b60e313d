// Takes one finished task at a time onto the backlog's branch. The merged tree is checked before it is committed, so the
// branch never holds a task that fails.

import { setTimeout as sleep } from 'node:timers/promises';
import { isFinished } from '../../core/backlog/progress.ts';
import { hasUnreadPullRequests } from '../../core/backlog/pull-requests.ts';
import { MAX_SENT_BACK, nextToMerge, unrecordedFailure } from '../../core/backlog/queue.ts';
import { hasArrived, type TaskView } from '../../core/backlog/state.ts';
import { messageOf } from '../../core/errors.ts';
import { waitingUndos } from '../../core/journal/facts/undos.ts';
import { currentIteration, lastEndedNumber } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { oneLine } from '../../core/text.ts';
import { arrive, recordFailure, settleArrival } from '../iteration/arrival.ts';
import { writeAndCommit } from '../iteration/commit-own-files.ts';
import { followBase } from '../iteration/follow-base.ts';
import { hasUnwrittenConfig, writeAppliedConfig } from '../iteration/settings.ts';
import { applyUndos } from '../iteration/undo.ts';
import { takeInUserReverts } from '../iteration/user-reverts.ts';
import { addBrokenChecks, noteTask } from '../store/backlog.ts';
import { adoptCharter } from '../store/charter.ts';
import { throwIfHalted } from '../store/halt.ts';
import { forgetJournal, notice, readView, viewOf } from '../store/journal.ts';
import { type Launch, readLaunch } from '../store/launch.ts';
import { mergeWithBase } from '../workspace/base/merge-with-base.ts';
import { removeWorktree } from '../workspace/branch/worktree.ts';
import { loopHead } from '../workspace/commit.ts';
import { listPaths } from '../workspace/git/paths.ts';
import { exclusively } from '../workspace/locks.ts';
import { readLedger } from '../workspace/transaction/ledger.ts';
import { readWindow } from '../workspace/turn-window.ts';
import { Workspace } from '../workspace/workspace.ts';
import { checkMerge } from './merge-checks.ts';

const POLL_MS = 40;
const PULL_REQUESTS_WAIT_MS = 60_000;

/** Before the first task starts, so that it starts from the base as it is now. */
export async function openBacklog(backlog: Launch, _input: unknown, signal: AbortSignal): Promise<null> {
  // Only the forge can tell that the base has a task which a reviewer has changed, and which would otherwise conflict.
  const end = Date.now() + (backlog.config.git.follow_base ? PULL_REQUESTS_WAIT_MS : 0);
  while (Date.now() < end && !viewOf(backlog).stopping && hasUnreadPullRequests(viewOf(backlog))) {
    await sleep(POLL_MS, null, { signal });
    throwIfHalted(backlog);
  }
  await catchUp(backlog, signal);
  return null;
}

/** Waits until the merge queue has something to do, and does one thing. */
export async function mergeTask(backlog: Launch, _input: unknown, signal: AbortSignal): Promise<null> {
  for (let seen: RunView | undefined; ; await sleep(POLL_MS, null, { signal })) {
    const view = viewOf(backlog);
    if (view === seen) continue;
    throwIfHalted(backlog);
    if (currentIteration(view) || unrecordedFailure(view) || nextToMerge(view) || waitingUndos(view).length > 0) break;
    seen = view;
  }
  await exclusively(backlog.runId, async () => {
    signal.throwIfAborted();
    throwIfHalted(Object.assign(backlog, readLaunch(backlog.runId)));
    await settleArrival(backlog);
    const view = viewOf(backlog);
    const [failed, next] = [unrecordedFailure(view), nextToMerge(view)];
    if (failed && next?.stage !== 'merging') await recordFailure(backlog, failed);
    else if (next) await merge(backlog, next, signal);
    else await applyUndos(backlog);
  });
  return null;
}

/** Takes in what has changed beside the tasks: the user's edits, undos and settings, and the base. */
async function catchUp(backlog: Launch, signal: AbortSignal): Promise<void> {
  const n = lastEndedNumber(viewOf(backlog)) + 1;
  await applyUndos(backlog);
  if (backlog.charterPath === null && !hasUnwrittenConfig(backlog)) await new Workspace(backlog).commitUserEdits(n);
  else {
    await writeAndCommit(backlog, { iteration: n, step: 'charter' }, () => {
      const rewritten = backlog.charterPath !== null && adoptCharter(backlog).rewritten;
      const applied = writeAppliedConfig(backlog);
      return { subject: rewritten ? 'Take the new charter' : applied ? 'Apply the changed config' : null };
    });
  }
  await takeInUserReverts(backlog, n, { criteria: [] });
  await followBase(backlog, n, signal);
}

async function merge(backlog: Launch, task: TaskView, signal: AbortSignal): Promise<void> {
  const launch = task.runId && readView(task.runId) && readLaunch(task.runId);
  const tip = launch && readLedger(new Workspace(launch).checkout)?.head;
  if (!launch || !tip) return fail(backlog, task, 'The files of its run were lost. Its branch is kept.');
  if (!isFinished(viewOf(launch))) return sendBack(backlog, task, 'You steered it after it had finished.');
  noteTask(backlog, task.id, { stage: 'merging' });

  const workspace = new Workspace(backlog);
  // An earlier attempt's check may still be running, and this one attaches to it.
  if (!readWindow(workspace.checkout).window) await catchUp(backlog, signal);
  const head = await loopHead(workspace.checkout);
  const merged = await mergeWithBase(workspace.checkout, head, tip, { ofTask: true });
  if (!merged) return fail(backlog, task, `Its branch shares no history with ${backlog.branch}.`);
  const { baseBlocked } = viewOf(launch);
  const objection = (text: string): void =>
    // Its actor could do nothing about it.
    baseBlocked ? fail(backlog, task, `${text} ${baseBlocked.reason}`) : sendBack(backlog, task, text);
  if (merged.conflicts.length > 0)
    return objection(`It conflicts with ${backlog.branch} in ${listPaths(merged.conflicts)}.`);

  const { entries, broken } = await checkMerge(workspace, { task, launch, tip, head, tree: merged.tree }, signal);
  if (broken.length > 0) {
    addBrokenChecks(backlog, launch.runId, broken);
    const names = broken.map(({ name }) => `"${oneLine(name, 100)}"`).join(', ');
    return objection(`Merged with ${backlog.branch}, it fails ${names}.`);
  }
  await arrive(backlog, task, { head, tree: merged.tree, checks: entries });
  if (viewOf(backlog).tasks.some((each) => each.id === task.id && hasArrived(each))) await finishTask(backlog, launch);
}

/** The task's work is on the backlog's branch, and its own branch is final. Thousands of worktrees would fill a disk. */
async function finishTask(backlog: Launch, { runId, origin, dir, task }: Launch): Promise<void> {
  forgetJournal(runId);
  await removeWorktree(origin, dir).catch((error: unknown) => {
    const text = `The worktree of the task ${task?.id} was kept: ${oneLine(messageOf(error), 400)}`;
    notice(backlog, lastEndedNumber(viewOf(backlog)), { kind: 'kept_clone', text });
  });
}

function sendBack(backlog: Launch, task: TaskView, reason: string): void {
  if (task.sentBack >= MAX_SENT_BACK)
    fail(backlog, task, `${reason} Its actor has had ${MAX_SENT_BACK} tries to mend it.`);
  else noteTask(backlog, task.id, { state: 'queued', stage: null, endedAt: null, sentBack: task.sentBack + 1, reason });
}

function fail(backlog: Launch, { id }: TaskView, reason: string): void {
  noteTask(backlog, id, { state: 'failed', stage: null, endedAt: Date.now(), reason });
}
