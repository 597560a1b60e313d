// Reads a job's folder. `status` loads this file, and so does `job list` inside the sandbox.

import * as z from 'zod/mini';
import { UsageError } from '../../core/errors.ts';
import { textOrNull } from '../../core/fields.ts';
import { type Job, type JobEnd, jobSchema } from '../../core/job.ts';
import { runningJobs } from '../../core/journal/facts/jobs.ts';
import type { RunView } from '../../core/journal/view.ts';
import { FORMAT_VERSION } from '../../core/stored.ts';
import { oneLine, printable } from '../../core/text.ts';
import type { TurnResult } from '../process/turn.ts';
import { outputTail, readResult, readTurn } from '../process/turn-folder.ts';
import { listFolder, readJson, readText, writeJson } from '../store/files.ts';
import { type JobPaths, jobPaths, jobsFolder } from '../store/job-paths.ts';

/** `temp` is its sandbox's temporary folder. */
const recordSchema = z.extend(jobSchema, { temp: textOrNull });
type JobRecord = z.infer<typeof recordSchema>;

export function writeRecord({ record }: JobPaths, job: JobRecord): void {
  writeJson(record, { version: FORMAT_VERSION, ...job }, { durable: true });
}

/** `null` also if it is damaged: the journal has the job. */
export function readRecord({ record }: JobPaths): JobRecord | null {
  try {
    return recordSchema.parse(readJson(record));
  } catch {
    return null;
  }
}

export function updateRecord(runId: string, id: string, change: Partial<Job>): void {
  const paths = jobPaths(jobsFolder(runId), id);
  const record = readRecord(paths);
  if (record) writeRecord(paths, { ...record, ...change });
}

/** The jobs in a folder, oldest first. The sandbox hides other processes, so this leaves it to the host to find one lost. */
export function readJobs(jobs: string): Job[] {
  return listFolder(jobs)
    .flatMap((id) => {
      const paths = jobPaths(jobs, id);
      const [job, result] = [readRecord(paths), readResult(paths.process)?.result];
      return job ? { ...job, end: job.end ?? (result ? endOfResult(job, result, paths) : null) } : [];
    })
    .sort((a, b) => a.startedAt - b.startedAt);
}

export function latestNamed<Found extends Job>(jobs: readonly Found[], name: string): Found {
  const job = jobs.findLast((each) => each.name === name);
  if (!job) throw new UsageError(`There is no job named "${oneLine(name, 60)}". "ouroboros job list" shows the jobs.`);
  return job;
}

const NOTHING = { exitCode: null, detail: '', log: '', outputs: [], outputCount: 0 };

/** How a job has ended, without its log and outputs. `null` while it runs, or is yet to start. */
export function endOnDisk(job: Job, paths: JobPaths): JobEnd | null {
  const state = readTurn(paths.process);
  if (state.kind === 'finished') return endOfResult(job, state.result, paths);
  if (state.kind !== 'lost') return null;
  return lostEnd('Its supervisor died, as in a reboot.', state.lastSeenAt - state.startedAt);
}

export function lostEnd(detail: string, ms: number): JobEnd {
  return { ...NOTHING, ending: 'lost', detail, ms: Math.max(0, ms) };
}

function endOfResult({ timeoutMs }: Job, result: TurnResult, paths: JobPaths): JobEnd {
  const { outcome, exitCode, startedAt, endedAt, asleepMs, cutShort } = result;
  const end = { ...NOTHING, ms: Math.max(0, endedAt - startedAt - asleepMs) };
  if (cutShort) return { ...end, ending: 'stopped', detail: readText(paths.stopReason) ?? '' };
  if (outcome.kind === 'ok') return { ...end, ending: 'exited', exitCode: 0 };
  if (outcome.kind === 'error' && (outcome.cause === 'memory' || outcome.cause === 'disk'))
    return { ...end, ending: outcome.cause, detail: outcome.detail };
  // A last line that reads like an agent's usage limit hides the timeout from the outcome.
  if (outcome.kind === 'timeout' || end.ms >= timeoutMs) return { ...end, ending: 'timeout' };
  if (exitCode === null) return { ...end, ending: 'failed', detail: oneLine(outcome.detail, 300) };
  return { ...end, ending: 'exited', exitCode };
}

/** The view, with the ends that no host has journaled yet, as after a reboot. */
export function withEndedJobs(runId: string, view: RunView): RunView {
  if (runningJobs(view).length === 0) return view;
  const jobs = view.jobs.map((job) => ({
    ...job,
    end: job.end ?? endOnDisk(job, jobPaths(jobsFolder(runId), job.id)),
  }));
  return { ...view, jobs };
}

/** The end of a job's log as text. Of a line that was drawn again and again, as a progress bar is, only the last stays. */
export function readLog(paths: JobPaths, maxChars: number): string {
  const lines = outputTail(paths.process, maxChars).split('\n');
  return printable(lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n')).trimEnd();
}
