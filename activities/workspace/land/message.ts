import { type Message, reviewerMessage } from '../../../core/land/commit-message.ts';
import { oneLine } from '../../../core/text.ts';
import { fields, git } from '../git/command.ts';
import { listPaths } from '../git/paths.ts';
import { filesOf, type RunCommit, type Unit } from './history.ts';
import type { Job, Step } from './plan.ts';

const TRAILERS = /^Ouroboros-(Launch|Iteration|Step): .*\n?/gm;

/** The commit of the user's own that this step repeats. It keeps its message and its author. */
export function usersCommit({ kind, units }: Step): RunCommit | null {
  const [unit, ...others] = units;
  const commit = kind === 'change' && others.length === 0 && unit?.iterations.length === 0 ? unit.commits[0] : null;
  return commit && !commit.step && commit.parents.length === 1 ? commit : null;
}

export function messageFor({ source, base, destination }: Job, { kind, units, merges }: Step): Message {
  if (merges) return { subject: `Merge branch '${merges.name}' into ${destination.branch}`, body: '' };
  if (kind === 'memory') return { subject: `Add the charter and memory of the run ${source.view.run}`, body: '' };
  const adapting = { subject: `Adapt to changes on ${base.name}`, body: '' };
  const isChange = ({ commits }: Unit): boolean => commits.every(({ parents }) => parents.length === 1);
  const parts = units.filter(isChange).map((unit) => unitMessage(source.view, unit));
  const [first] = parts;
  if (!first || kind === 'adapt') return adapting;
  if (kind === 'revert') return { subject: `Revert "${first.subject}"`, body: listOf(parts.slice(1)) };
  return parts.length === 1 ? first : { subject: first.subject, body: listOf(parts) };
}

/** Everything as one commit, named after the run's goal. */
export function squashMessage(job: Job, steps: Step[]): Message {
  const parts = steps.filter(({ kind }) => kind !== 'memory').map((step) => messageFor(job, step));
  const { title } = job.source.view.goal;
  const goal = oneLine(title.replace(/^Goal: */i, '').replace(/\.$/, ''), 200);
  const [first = { subject: goal, body: '' }] = parts;
  if (parts.length <= 1) return first;
  // The goal names the whole, which a part of the run or an addition to it is not.
  const fits = job.isFirstAndFull && goal.length <= 72 && goal !== job.source.view.run;
  return { subject: fits ? goal.charAt(0).toUpperCase() + goal.slice(1) : first.subject, body: listOf(parts) };
}

function listOf(parts: Message[]): string {
  return parts.map(({ subject }) => `- ${subject}`).join('\n');
}

function unitMessage({ iterations }: Job['source']['view'], unit: Unit): Message {
  const reports = unit.commits
    .filter(({ step, parents }) => parents.length === 1 && ['', 'work'].includes(step))
    .map(({ message, step }) => ({ text: message.replace(TRAILERS, ''), byLoop: step !== '' }));
  const titles = iterations.flatMap(({ n, record, did }) =>
    unit.iterations.includes(n) ? [did, record?.title ?? ''] : [],
  );
  return reviewerMessage(reports, [...titles, `Update ${listPaths(filesOf(unit))}`]);
}

/** The base's latest subjects, from which a landing takes its style. */
export async function recentSubjects(root: string, commit: string): Promise<string[]> {
  return fields(await git(root, ['log', '-z', '--no-merges', '-20', '--format=%s', commit, '--']));
}
