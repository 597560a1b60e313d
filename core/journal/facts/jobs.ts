import type { Job, JobEnd } from '../../job.ts';
import { formatSpan } from '../../text.ts';
import type { RunView } from '../view.ts';

type Jobs = Pick<RunView, 'jobs'>;

export function runningJobs({ jobs }: Jobs): Job[] {
  return jobs.filter(({ end }) => end === null);
}

/** The jobs that keep the next iteration from starting. */
export function awaitedJobs(view: Jobs): Job[] {
  return runningJobs(view).filter(({ wait }) => wait);
}

/** Every running job, and the last `ended` of the others, oldest first. */
export function latestJobs({ jobs }: Jobs, ended: number): Job[] {
  const over = jobs.filter(({ end }) => end);
  const older = new Set(over.slice(0, Math.max(0, over.length - ended)));
  return jobs.filter((job) => !older.has(job));
}

/** The results that iteration `n`'s roles are given: those that no earlier actor has had. */
export function resultsFor({ jobs }: Jobs, n: number): Job[] {
  return jobs.filter(({ end, toldIn }) => end && (toldIn === null || toldIn === n));
}

/**
 * Whether iteration `n` may change nothing, because it started a job or waits for one. Otherwise a job that keeps failing
 * would hide a loop, so one that has failed already does not count, and nor does another try of a command that failed.
 */
export function isForJob({ jobs }: Jobs, n: number): boolean {
  return jobs.some(({ n: startedIn, command, wait, end }, at) => {
    if (startedIn !== n) return wait && !end;
    const before = jobs.slice(0, at).findLast((job) => job.n < n && job.command === command);
    return (!end || end.exitCode === 0) && !hasFailed(before?.end);
  });
}

/** A job that was stopped or lost is not at fault. */
function hasFailed(end: JobEnd | null | undefined): boolean {
  return Boolean(end && end.exitCode !== 0 && end.ending !== 'stopped' && end.ending !== 'lost');
}

export function jobState({ end }: Job): 'running' | 'ended' | 'lost' {
  if (!end) return 'running';
  return end.ending === 'lost' ? 'lost' : 'ended';
}

const ENDINGS: Record<Exclude<JobEnd['ending'], 'exited'>, string> = {
  timeout: 'timed out',
  memory: 'ran out of memory',
  disk: 'ran out of disk space',
  stopped: 'was stopped',
  lost: 'was lost',
  failed: 'could not be run',
};

/** What follows the job's name: `exited with code 0 after 2h 5m.` */
export function jobWords({ end, startedAt, timeoutMs, wait }: Job, now: number): string {
  if (!end) {
    const waited = wait ? ' The loop waits for it.' : '';
    return `has run for ${formatSpan(now - startedAt)}, of at most ${formatSpan(timeoutMs)}.${waited}`;
  }
  const how = end.ending === 'exited' ? `exited with code ${end.exitCode}` : ENDINGS[end.ending];
  return `${how} after ${formatSpan(end.ms)}. ${end.detail}`.trim();
}

/** `metrics.json, checkpoints/ and 3 more`. Empty if it left nothing. */
export function outputWords({ outputs, outputCount }: JobEnd): string {
  const more = outputCount - outputs.length;
  return `${outputs.join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}
