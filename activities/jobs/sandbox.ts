import { dirname, join } from 'node:path';
import type { ChainEntry } from '../../core/chain-schema.ts';
import type { TurnSandbox } from '../process/sandbox/policy.ts';
import type { Environment } from '../store/environment.ts';
import { listFolder } from '../store/files.ts';
import type { JobPaths } from '../store/job-paths.ts';
import type { Launch } from '../store/launch.ts';
import { realPath } from '../workspace/sandbox/paths.ts';
import { planSandbox } from '../workspace/sandbox/plan.ts';
import { entrySandboxRequest } from '../workspace/sandbox/request.ts';

/** The sandbox of the turn that starts a job, with the job's copy writable in place of the checkout. */
export async function jobSandbox(
  launch: Launch,
  entry: ChainEntry,
  env: Environment,
  paths: JobPaths,
): Promise<TurnSandbox | undefined> {
  if (!launch.config.sandbox.enabled) return undefined;
  const { policy } = await planSandbox({ ...entrySandboxRequest(launch, entry, env), access: 'read' });
  // That moves a reader's builds out of the checkout, and a job's are its outputs.
  const { CARGO_TARGET_DIR: _, ...variables } = policy.env;
  // Named one by one, since a readable folder would cover the writable ones inside it.
  const jobs = dirname(paths.root);
  const others = listFolder(jobs)
    .map((id) => join(jobs, id))
    .filter((folder) => folder !== paths.root);
  return {
    ...policy,
    write: [...policy.write, realPath(paths.tree), realPath(paths.copy)],
    read: [...policy.read, ...others.map(realPath)],
    env: { ...variables, HUSKY: '0' },
    // A job is no harness, so nothing is ever put there.
    harnessHome: join(paths.root, 'home'),
  };
}
