import { join } from 'node:path';
import { runPath } from './launch.ts';

/** Every role gets the run's folder of jobs in this variable, since the sandbox hides the journal. */
export const JOBS_VARIABLE = 'OUROBOROS_JOBS';

/** Only an actor's turn gets this one, with the `root` of its `requestPaths`. */
export const REQUESTS_VARIABLE = 'OUROBOROS_JOB_REQUESTS';

/** `clean` removes it. */
export function jobsFolder(runId: string): string {
  return runPath(runId, 'jobs');
}

/** A job can write only in `tree` and `copy`. */
export interface JobPaths {
  root: string;
  /** What the journal has of it, for those who cannot read the journal. */
  record: string;
  /** Why it was stopped, as a sentence. */
  stopReason: string;
  /** Its supervisor's folder, with the log and the result. */
  process: string;
  /** The copy of the checkout that it works in. */
  tree: string;
  copy: string;
  /** What was copied. It appears once the copy is whole. */
  manifest: string;
}

export function jobPaths(jobs: string, id: string): JobPaths {
  const root = join(jobs, id);
  return {
    root,
    record: join(root, 'job.json'),
    stopReason: join(root, 'stop-reason'),
    process: join(root, 'process'),
    tree: join(root, 'tree'),
    copy: join(root, 'copy'),
    manifest: join(root, 'copy', 'manifest.json'),
  };
}

/** The actor writes to `pending` and reads `answers`. The host moves a request to `taken` before it reads it. */
export function requestPaths(root: string): Record<'root' | 'pending' | 'taken' | 'answers', string> {
  return { root, pending: join(root, 'pending'), taken: join(root, 'taken'), answers: join(root, 'answers') };
}

export function requestsFolder(turnFolder: string): string {
  return join(turnFolder, 'job-requests');
}
