// An iteration of a backlog: one task that arrives on its branch, or has failed. Either way the memory gets one record.

import type { TaskView } from '../../core/backlog/state.ts';
import type { CheckEntry } from '../../core/journal/events.ts';
import { currentIteration, lastEndedNumber } from '../../core/journal/select.ts';
import type { IterationView, RunView } from '../../core/journal/view.ts';
import { type Message, reviewerMessage } from '../../core/land/commit-message.ts';
import { abandonedIn, machineFactsIn, subjectOf } from '../../core/loop/actor-report.ts';
import { redactFields } from '../../core/redact.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { Narrative } from '../memory/build-record.ts';
import { isFoldDue } from '../memory/fold/due.ts';
import { recordIteration } from '../memory/iteration.ts';
import { reportOf } from '../roles/answer.ts';
import { bullets } from '../roles/prompt.ts';
import { noteTask } from '../store/backlog.ts';
import { knownSecrets, redactFor } from '../store/environment.ts';
import { note, readView, viewOf } from '../store/journal.ts';
import { type Launch, readLaunch } from '../store/launch.ts';
import { tagAccepted } from '../workspace/commit.ts';
import { commitTree, committedTree } from '../workspace/commit-tree.ts';
import { listPaths } from '../workspace/git/paths.ts';
import { Workspace } from '../workspace/workspace.ts';
import { writeAndCommit } from './commit-own-files.ts';

/** A task's run, with what its actor reported in each iteration. */
interface TaskRun {
  iterations: (IterationView & { report: string })[];
}

/** Commits the merged `tree` as the task's one change, unless the branch has moved from `head` since it was checked. */
export async function arrive(
  backlog: Launch,
  task: TaskView,
  { head, tree, checks }: { head: string; tree: string; checks: CheckEntry[] },
): Promise<void> {
  const n = begin(backlog, task);
  note(backlog, { type: 'checked', n, baseline: false, checks, metric: null });
  await commitTree(new Workspace(backlog).checkout, {
    iteration: n,
    head,
    tree,
    ...messageOf(task, sinceLastArrival(backlog, task)),
  });
  await settleArrival(backlog);
}

export async function recordFailure(backlog: Launch, task: TaskView): Promise<void> {
  begin(backlog, task);
  await settleArrival(backlog);
}

function begin(backlog: Launch, { id }: TaskView): number {
  const n = lastEndedNumber(viewOf(backlog)) + 1;
  note(backlog, { type: 'iteration_started', n });
  noteTask(backlog, id, { n });
  return n;
}

/** Ends the open iteration, if there is one. An arrival whose commit was not made is dropped, and tried again. */
export async function settleArrival(backlog: Launch): Promise<void> {
  const view = viewOf(backlog);
  const n = currentIteration(view)?.n;
  if (n === undefined) return;
  const task = view.tasks.find((each) => each.n === n);
  const { checkout } = new Workspace(backlog);
  const work = task && task.state !== 'failed' ? await committedTree(checkout, n) : null;
  if (!task || (!work && task.state !== 'failed')) {
    if (task) noteTask(backlog, task.id, { n: null });
    return note(backlog, { type: 'iteration_dropped', n });
  }

  const run = runOf(backlog, task);
  const did = work ? nameOf(task) : `Failed: ${nameOf(task)}`;
  const outcome = work ? (work.commit ? 'kept' : 'unchanged') : 'failed';
  if (work?.commit) {
    note(
      backlog,
      { type: 'work', n, work: { ...work, commit: work.commit, files: work.files.slice(0, 50) } },
      `${n}/work`,
    );
    if (backlog.config.git.tag_on_accept) await tagAccepted(checkout, n);
  }
  const critic = run.iterations.at(-1)?.critic;
  if (work && critic) {
    // It was the task that the critic found done, and not the backlog.
    const answer = { ...critic, verdict: 'continue' as const, did, doing: '', reply: '', met: [], unmet: [] };
    note(backlog, { type: 'judged', n, by: critic.by, answer }, `${n}/judged`);
    const nothing = {
      findings: [],
      reasons: [],
      alongWith: [],
      restore: null,
      criteria: [],
      heldOpen: null,
      lesson: null,
    };
    note(
      backlog,
      { type: 'ruled', n, verdict: 'continue', action: 'keep', outcome, ...nothing, foldDue: false },
      `${n}/ruled`,
    );
  }
  await writeRecord(backlog, n, narrativeOf(task, run, work?.files ?? null));
  if (work) noteTask(backlog, task.id, { state: 'done', stage: null, reason: null, endedAt: Date.now() });
  note(backlog, { type: 'iteration_ended', n, outcome, did }, `${n}/ended`);
}

async function writeRecord(backlog: Launch, n: number, narrative: Narrative): Promise<void> {
  const foldDue = isFoldDue(backlog);
  const { record, title, fold } = await writeAndCommit(backlog, { iteration: n, step: 'record' }, (provenance) => {
    const input = { ...redactFields(narrative, knownSecrets(backlog.runId)), ...provenance };
    const result = recordIteration(backlog.dir, { ...input, key: `${backlog.id}/${n}`, foldDue, fold: null });
    return { ...result, subject: oneLine(`Record ${result.record}: ${result.title}`, 72) };
  });
  note(backlog, { type: 'recorded', n, record, title, by: 'rules', fold, summary: '', figures: [] }, `${n}/recorded`);
}

function runOf(backlog: Launch, { runId }: TaskView): TaskRun {
  const launch = runId === null ? null : readLaunch(runId);
  const view: RunView | null = launch && readView(launch.runId);
  if (!launch || !view) return { iterations: [] };
  return {
    iterations: view.iterations.map((each) => ({
      ...each,
      report: redactFor(backlog.runId, reportOf(launch, each.n)),
    })),
  };
}

/** A task arrives again when it has mended its pull request. */
function sinceLastArrival(backlog: Launch, task: TaskView): TaskRun {
  const last = viewOf(backlog).iterations.findLast((each) => each.task === task.id && each.outcome === 'kept');
  return { iterations: runOf(backlog, task).iterations.filter(({ startedAt }) => startedAt > (last?.startedAt ?? 0)) };
}

/** The title of an issue is a stranger's text, which must reach neither a commit nor the memory of later tasks. */
function nameOf({ title, issue }: TaskView): string {
  return issue ? `Resolve issue ${issue.number}` : oneLine(title, 200);
}

/** The actor's subject fits a task that took one change, and the task's title one that took several. */
function messageOf(task: TaskView, { iterations }: TaskRun): Message {
  const changes = iterations.filter(({ outcome, work, merge }) => outcome === 'kept' && work && !merge);
  const reports = changes.map(({ report }) => ({ text: `${subjectOf(report) ?? ''}\n${report}`, byLoop: true }));
  const message = reviewerMessage(reports, [nameOf(task)]);
  return changes.length === 1 || task.issue ? message : { ...message, subject: oneLine(task.title, 100) };
}

/** `files` is `null` for a task that has failed. What its actors learned of the machine is passed on to later tasks. */
function narrativeOf(task: TaskView, { iterations }: TaskRun, files: string[] | null): Narrative {
  const reports = iterations.map(({ report }) => report);
  const where = task.branch ? ` on ${task.branch}, which has its own records` : '';
  return {
    title: files ? nameOf(task) : `Task failed: ${nameOf(task)}`,
    what: files?.length ? `Changed ${listPaths(files)}.` : 'Changed nothing on this branch.',
    why: `It is the task ${task.id} of the backlog.`,
    method: `It took ${plural(iterations.length, 'iteration')}${where}.\n\n${bullets(iterations.map(({ did, outcome }) => `${oneLine(did, 200)} (${outcome})`))}`,
    result: files ? `The critic said: ${iterations.at(-1)?.critic?.reason || 'nothing more'}` : (task.reason ?? ''),
    lessons: { abandoned: reports.flatMap(abandonedIn), machine: reports.flatMap(machineFactsIn), withdraws: [] },
    ...{ impacts: [], failure: null, settled: [], criteria: [], criterionIds: [], shelved: null },
  };
}
