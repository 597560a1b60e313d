// A backlog's report. What happened inside its tasks is in their own runs' journals.

import type { TaskState, TaskView } from '../backlog/state.ts';
import { decisionsOf } from '../journal/facts/decisions.ts';
import { STRANGERS_TITLES, taskLine, titleBesideId } from '../journal/facts/tasks.ts';
import type { IterationView, RunView } from '../journal/view.ts';
import { staysInTree } from '../loop/iteration-outcome.ts';
import { commandLine } from '../shell.ts';
import { plural } from '../text.ts';
import { concernItems } from './attention.ts';
import { type Blocks, code, item, latest, leftOut, section, text } from './markdown.ts';
import { branchSummary } from './progress.ts';
import { lineCounts, type Sources, shortHash } from './sources.ts';

/** The run of a task that has started. */
export interface TaskRun {
  task: TaskView;
  view: RunView;
}

/** A backlog is read for its tasks, so their lists are longer than the report's others. */
const TASKS_PER_ITEM = 3;

const HEADINGS: [TaskState, string][] = [
  ['failed', 'Failed tasks'],
  ['blocked', 'Blocked tasks'],
  ['running', 'Running tasks'],
  ['done', 'Done tasks'],
  ['queued', 'Queued tasks'],
];

/** Every task, by state, with what needs a decision first. */
export function taskSections(sources: Sources): Blocks {
  const { view, status, max } = sources;
  const arrivals = new Map(view.iterations.map((iteration) => [iteration.n, iteration]));
  return HEADINGS.flatMap(([state, heading]) => {
    const tasks = view.tasks.filter((task) => task.state === state);
    // What this run did comes before what the list had ticked.
    const shown = tasks.toSorted((a, b) => Number(a.n === null) - Number(b.n === null)).slice(0, max * TASKS_PER_ITEM);
    return section(state === 'running' && status === 'interrupted' ? 'Interrupted tasks' : heading, [
      state === 'done' && tasks.length > 0 && branchSummary(sources),
      shown.map((task) => taskItem(sources, task, arrivals.get(task.n ?? 0))).join('\n'),
      leftOut((view.backlog?.counts[state] ?? 0) - shown.length, 'more'),
      state === 'failed' && tasks.length > 0 && 'Launching the backlog again gives each another try, from its branch.',
    ]);
  });
}

/** The way from a backlog's report to a task's, and back. */
export function aboutTasks({ task, tasks, backlog }: RunView): Blocks {
  const example = tasks.find(({ run }) => run)?.run;
  const report = (run: string): string => code(commandLine('ouroboros', 'report', run));
  return [
    task && `It is one task of a backlog: ${report(task.run)}.`,
    example && `Each task has a report of its own, such as ${report(example)}.`,
    backlog?.source.kind === 'issues' && STRANGERS_TITLES,
  ];
}

function taskItem({ view, status, now }: Sources, task: TaskView, arrival: IterationView | undefined): string {
  const title = titleBesideId(task);
  const name = `${code(task.id)}${title && `: ${text(title, 200)}`}`;
  const links = [task.issue?.url, task.pullRequest?.url].flatMap((url) => (url ? text(url) : []));
  if (task.state === 'failed')
    return item(
      name,
      task.reason && text(task.reason, 700),
      task.branch && `Its work is on ${code(task.branch)}.`,
      ...links,
    );
  const work = task.state === 'done' && arrival?.work;
  const { detail, span } = taskLine(view, status, { ...task, pullRequest: null }, now);
  const facts = [
    text(detail),
    span,
    work && `${shortHash(work.commit)}, ${lineCounts(work)}, as iteration ${task.n}`,
    arrival?.outcome === 'unchanged' && 'changed nothing',
    ...links,
  ].filter(Boolean);
  return item(`${name}${facts.length > 0 ? ` (${facts.join('; ')})` : ''}`);
}

export function taskDecisionsSection({ max }: Sources, runs: TaskRun[]): Blocks {
  const items = runs.flatMap(({ task, view }) =>
    decisionsOf(view).map(({ question, answer }) =>
      item(
        `${code(task.id)}: ${question ? text(question, 1000) : 'The actor asked a question.'}`,
        `**Answer:** ${text(answer, max === Number.POSITIVE_INFINITY ? answer.length : 600)}`,
      ),
    ),
  );
  const lead = `The critics answered ${plural(items.length, 'question')} in your place.`;
  return section('Decisions made for you', items.length > 0 ? [lead, ...latest(items, max)] : []);
}

/** The doubts about the tasks whose work is on the backlog's branch. */
export function taskConcernsSection({ view, max }: Sources, runs: TaskRun[]): Blocks {
  const arrived = runs.filter(({ task }) => task.state === 'done');
  const kept = view.iterations.filter(({ outcome }) => outcome === 'kept');
  const unreviewed = kept.length > 0 && kept.every(({ critic }) => critic?.by === 'rules');
  const items = arrived.flatMap(({ task, view: own }) =>
    concernItems(
      own,
      own.iterations.filter(({ outcome, work }) => work && staysInTree(outcome)),
      unreviewed,
    ).map((line) => line.replace('- ', () => `- ${code(task.id)}: `)),
  );
  return section('Look hardest at', [
    unreviewed && 'No agent reviewed any of these tasks: this run has no critic that reads them.',
    items.slice(0, max).join('\n'),
    leftOut(items.length - max, 'more'),
  ]);
}
