import type { Job } from '../../core/job.ts';
import { jobState, jobWords, latestJobs } from '../../core/journal/facts/jobs.ts';
import type { RunView } from '../../core/journal/view.ts';
import { oneLine } from '../../core/text.ts';
import { isoMoment } from '../terminal/clock.ts';

/** A line for each running job, and for the last `ended` of the others. */
export function jobLines(view: RunView, now: number, ended: number): string[] {
  return latestJobs(view, ended).map((job) => oneLine(`${job.name} ${jobWords(job, now)}`, 300));
}

/** Scripts rely on these names: add to them, and change none. */
export function jobJson(job: Job): Record<string, unknown> {
  const { name, n, command, wait, startedAt, timeoutMs, folder, end } = job;
  return {
    name,
    state: jobState(job),
    exitCode: end?.exitCode ?? null,
    ending: end?.ending ?? null,
    detail: end?.detail ?? '',
    iteration: n,
    command,
    wait,
    startedAt: isoMoment(startedAt),
    seconds: Math.round((end?.ms ?? Date.now() - startedAt) / 1000),
    timeoutSeconds: Math.round(timeoutMs / 1000),
    folder,
    outputs: end?.outputs ?? [],
  };
}
