// Finds jobs for their owner. Those of a backlog belong to its tasks' runs.

import { latestNamed } from '../../activities/jobs/folder.ts';
import { listFolder } from '../../activities/store/files.ts';
import { jobsFolder } from '../../activities/store/job-paths.ts';
import type { Launch } from '../../activities/store/launch.ts';
import { allRuns } from '../../activities/store/runs.ts';
import { UsageError } from '../../core/errors.ts';
import type { Job } from '../../core/job.ts';
import { oneLine } from '../../core/text.ts';
import { findRun, localRun } from './find.ts';

export interface ShownJob extends Job {
  /** Only among a backlog's jobs. */
  task?: string;
}

interface FoundJob extends ShownJob {
  launch: Launch | null;
  host: string;
}

/** Oldest first. */
export async function findJobs(runName: string | undefined): Promise<FoundJob[]> {
  const run = await findRun(runName);
  const { jobs, host, backlog } = (await run.read()).view;
  if (!backlog || !run.launch) return jobs.map((job) => ({ ...job, launch: run.launch, host }));

  const found: FoundJob[] = [];
  for (const launch of allRuns()) {
    if (launch.task?.runId !== run.launch.runId || listFolder(jobsFolder(launch.runId)).length === 0) continue;
    const { view } = await localRun(launch).read();
    found.push(...view.jobs.map((job) => ({ ...job, launch, host, task: launch.task?.id })));
  }
  return found.sort((a, b) => a.startedAt - b.startedAt);
}

export async function findJob(name: string, runName: string | undefined): Promise<{ launch: Launch; job: Job }> {
  const jobs = await findJobs(runName);
  const tasks = new Set(jobs.flatMap((job) => (job.name === name && job.task) || []));
  if (tasks.size > 1)
    throw new UsageError(
      `Several tasks have a job named "${name}". Name one with --run: ${oneLine([...tasks].join(', '), 300)}.`,
    );
  const { launch, host, ...job } = latestNamed(jobs, name);
  if (!launch) throw new UsageError(`Jobs stay on the run's own machine. Run this command on ${host}.`);
  return { launch, job };
}
