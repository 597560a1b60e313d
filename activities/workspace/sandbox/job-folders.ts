import { mkdirSync } from 'node:fs';
import type { TurnSandbox } from '../../process/sandbox/policy.ts';
import type { Environment } from '../../store/environment.ts';
import { JOBS_VARIABLE, REQUESTS_VARIABLE, requestPaths } from '../../store/job-paths.ts';
import { realPath } from './paths.ts';

/** Lets a turn read the run's jobs, and an actor's leave requests for them, in the folders that its variables name. */
export function withJobFolders(sandbox: TurnSandbox, env: Environment): TurnSandbox {
  const { [JOBS_VARIABLE]: jobs, [REQUESTS_VARIABLE]: requests } = env;
  const read = jobs ? [...sandbox.read, mountable(jobs)] : sandbox.read;
  if (!requests) return { ...sandbox, read };
  const { root, pending, answers } = requestPaths(requests);
  return {
    ...sandbox,
    // The turn's folder is readable, and the library opens a folder inside it for writing only below one that is hidden.
    hide: [...sandbox.hide, mountable(root)],
    write: [...sandbox.write, mountable(pending)],
    read: [...read, mountable(pending), mountable(answers)],
  };
}

function mountable(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return realPath(folder);
}
