import { existsSync } from 'node:fs';
import { happeningNow } from '../../core/journal/facts/now.ts';
import { criteriaTally, iterationTally } from '../../core/journal/facts/progress.ts';
import { elapsedMs } from '../../core/journal/facts/spending.ts';
import { taskTally } from '../../core/journal/facts/tasks.ts';
import { STOP_WORDS } from '../../core/journal/facts/words.ts';
import { decisionsSection, needsSection, reviewFirstSection } from '../../core/report/attention.ts';
import { jobsSection } from '../../core/report/jobs.ts';
import { type Blocks, code, text } from '../../core/report/markdown.ts';
import { criteriaSection, landedSection } from '../../core/report/progress.ts';
import { refusalsSection } from '../../core/report/sandbox.ts';
import type { Sources } from '../../core/report/sources.ts';
import {
  aboutTasks,
  type TaskRun,
  taskConcernsSection,
  taskDecisionsSection,
  taskSections,
} from '../../core/report/tasks.ts';
import { deadEndsSection, notesSection, setAsideSection } from '../../core/report/undone.ts';
import { formatSpan } from '../../core/text.ts';
import { readBaseDistance } from '../runs/base.ts';
import type { FoundRun } from '../runs/find.ts';
import { formatDay, formatTime } from '../terminal/clock.ts';
import { baseSection } from './base.ts';
import { readBranch } from './branch.ts';
import { costsSection } from './costs.ts';
import { mergingSection } from './merging.ts';
import { pullRequestSection } from './pull-request.ts';
import { readTaskRuns, withTaskTurns } from './task-runs.ts';

const SECTIONS = [
  opening,
  needsSection,
  pullRequestSection,
  decisionsSection,
  criteriaSection,
  landedSection,
  jobsSection,
  deadEndsSection,
  setAsideSection,
  reviewFirstSection,
  refusalsSection,
  notesSection,
  costsSection,
  baseSection,
  mergingSection,
];
const MAX_LIST_ITEMS = 12;

/** The morning report. Unless `all` is set its lists are cut short, so that it fits in a pull request. */
export async function reportMarkdown(run: FoundRun, options: { all?: boolean }): Promise<string> {
  const { view, status } = await run.read();
  const root = run.launch?.origin ?? null;
  const git = root ? await readBranch(root, view) : null;
  const max = options.all ? Number.POSITIVE_INFINITY : MAX_LIST_ITEMS;
  const sources = { view, status, now: Date.now(), root, git, base: await readBaseDistance(run, view), max };
  return (view.backlog ? backlogSections(readTaskRuns(run, view)) : SECTIONS)
    .flatMap((write) => write(sources))
    .filter(Boolean)
    .join('\n\n');
}

function backlogSections(runs: TaskRun[]): typeof SECTIONS {
  return [
    opening,
    needsSection,
    pullRequestSection,
    (sources) => taskDecisionsSection(sources, runs),
    taskSections,
    setAsideSection,
    (sources) => taskConcernsSection(sources, runs),
    notesSection,
    (sources) => costsSection({ ...sources, view: withTaskTurns(sources.view, runs) }),
    baseSection,
    mergingSection,
  ];
}

function opening({ view, status, now, root }: Sources): Blocks {
  const elapsed = formatSpan(elapsedMs(view, status, now));
  const state = view.stopped
    ? `ran for ${elapsed} and stopped ${STOP_WORDS[view.stopped.reason]} (${formatDay(view.stopped.at)}, ${formatTime(view.stopped.at).slice(0, 5)})`
    : `is ${status}, ${elapsed} in`;
  const working = status === 'running' || status === 'waiting';
  const criteria = criteriaTally(view);
  return [
    `# ${text(view.goal.title, 200)}`,
    `${criteria ? `**${criteria}.** ` : ''}${taskTally(view, status) ?? iterationTally(view)}. The run ${code(view.run)} ${state}.`,
    working && `Now: ${text(happeningNow(view, status, now).replace(/^#/, 'iteration '))}.`,
    ...aboutTasks(view),
    root && `Type this report's commands in ${code(existsSync(view.checkout) ? view.checkout : root)}.`,
    view.omitted > 0 &&
      `This is from the snapshot that ${text(view.host, 80)} published. The lists and tables leave out the first ${view.omitted} iterations.`,
  ];
}
