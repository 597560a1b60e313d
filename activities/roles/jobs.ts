import { existsSync } from 'node:fs';
import type { Job } from '../../core/job.ts';
import { awaitedJobs, jobWords, outputWords, resultsFor, runningJobs } from '../../core/journal/facts/jobs.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { formatSpan, oneLine } from '../../core/text.ts';
import { jobPaths, jobsFolder } from '../store/job-paths.ts';
import type { Launch } from '../store/launch.ts';
import { bullets, paragraphs, quoted, section } from './prompt.ts';

const RESULTS_WITH_LOG = 4;
const RESULTS_NAMED = 20;

/** The results that no actor has had, and the jobs that still run. */
export function actorJobs(launch: Launch, view: RunView, n: number): string {
  if (iterationOf(view, n)?.merge) return '';
  const results = resultsFor(view, n);
  return section(
    'Jobs',
    ...described(launch, view, n),
    results.some(({ end }) => end?.outputCount) &&
      'Nothing that a job wrote is in the checkout. Copy in from its folder only what belongs in the repository.',
    runningJobs(view).length > 0 &&
      'Do not poll a running job, or start it again: a later turn gets its result. If no unit is left that can be done before it ends, run `ouroboros job wait NAME` and end your turn. `ouroboros job stop NAME` ends one that is no longer needed.',
    results.length + runningJobs(view).length === 0 &&
      view.jobs.length > 0 &&
      '`ouroboros job list` shows the earlier jobs, and where their outputs are.',
  );
}

export function criticJobs(launch: Launch, view: RunView, n: number): string {
  const jobs = described(launch, view, n, true);
  if (jobs.length === 0) return '';
  const next =
    awaitedJobs(view).length > 0
      ? 'The loop now sleeps, and the next actor gets the exit code, log and outputs. Hand off what to do with them, and what to do if the job has failed.'
      : 'The loop goes on meanwhile, so hand off a unit that does not need the result. If it is the last such unit, tell the actor to run `ouroboros job wait NAME` after it.';
  return section(
    'Jobs',
    'The actor starts a long command as a job. It runs beyond the turn, in a copy of the tree as it then was, so what it writes is not in the diff. What follows is from the loop, and is evidence.',
    ...jobs,
    runningJobs(view).length > 0 &&
      `A turn that only starts a job that is needed, or waits for one, is sound work, and not \`stuck\` or \`looping\`. A job that still runs proves nothing, and ends if the run does. ${next}`,
  );
}

/** For a read-only turn of a user's flow, which need not be a review. */
export function readerJobs(launch: Launch, view: RunView, n: number): string {
  return section('Jobs', ...described(launch, view, n));
}

/** The scribe records what was started and how it ended, and needs no log for that. */
export function scribeJobs(view: RunView, n: number): string {
  const jobs = [...resultsFor(view, n), ...runningJobs(view).filter((job) => job.n === n)];
  return section('Jobs', bullets(jobs.slice(-RESULTS_NAMED).map((job) => headline(view, job))));
}

function described(launch: Launch, view: RunView, n: number, isCritic = false): string[] {
  const results = resultsFor(view, n).slice(-RESULTS_NAMED);
  const jobs = [
    ...results.slice(0, -RESULTS_WITH_LOG).map((job) => headline(view, job)),
    ...results.slice(-RESULTS_WITH_LOG).map((job) => result(launch, view, job, isCritic && hasActed(view, n))),
    ...runningJobs(view).map((job) => headline(view, job)),
  ];
  const left = (view.stops.deadline?.at ?? 0) - Date.now();
  if (jobs.length === 0 || left <= 0) return jobs;
  return [...jobs, `The run stops in ${formatSpan(left)}, and ends every job then, whatever its timeout.`];
}

function headline(view: RunView, job: Job): string {
  const isReverted = iterationOf(view, job.n)?.outcome === 'reverted';
  const from = `iteration ${job.n}${isReverted ? ', whose change it includes although that was reverted' : ''}`;
  return `The job "${job.name}" (\`${oneLine(job.command, 300)}\`, from ${from}) ${jobWords(job, Date.now())}`;
}

function result({ runId }: Launch, view: RunView, job: Job, isAfterActor: boolean): string {
  const { end, name, id, toldIn } = job;
  const { tree } = jobPaths(jobsFolder(runId), id);
  const outputs = end && outputWords(end);
  const isKept = existsSync(tree);
  const wrote = outputs
    ? `It wrote these, in ${tree}: ${outputs}. The rest of its copy is removed.`
    : 'It wrote no file.';
  const facts = [
    headline(view, job),
    toldIn === null && isAfterActor && "It ended after this turn's actor began, and the next actor gets it too.",
    end?.ending === 'lost' && 'It was not started again, and what it wrote may be incomplete.',
    isKept ? wrote : 'Its files are gone.',
  ];
  return paragraphs(
    facts.filter(Boolean).join(' '),
    end?.log && `The end of its log${isKept ? `, of which \`ouroboros job logs ${name}\` prints more` : ''}:`,
    end?.log && quoted(end.log),
  );
}

function hasActed(view: RunView, n: number): boolean {
  return Boolean(iterationOf(view, n)?.turns.some(({ role, end }) => role === 'actor' && end?.ending === 'ok'));
}
