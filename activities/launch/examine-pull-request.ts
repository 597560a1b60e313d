import type { Config } from '../../core/config/schema.ts';
import { obstaclesOf } from '../forge/obstacles.ts';
import { ForgeError } from '../forge/problem.ts';
import { findDestination } from '../forge/remote.ts';
import type { Environment } from '../store/environment.ts';
import { runIdOf } from '../store/runs.ts';
import { baseNameAtLaunch } from './base-name.ts';
import type { Findings } from './findings.ts';
import { branchOf, type Place } from './place.ts';

/** Having nowhere to send a pull request is a fault. What can be mended while the run works is a note. */
export async function examinePullRequest(
  { origin }: Place,
  config: Config,
  env: Environment,
  findings: Findings,
  isBacklog: boolean,
  knownBase?: string,
): Promise<void> {
  const launch = { runId: runIdOf(origin, config.run), origin, branch: branchOf(config), startedAt: Date.now() };
  const base = knownBase ?? (await baseNameAtLaunch(launch));
  if (base === undefined) {
    const text =
      'A pull request needs a base branch, and this run has none. Switch to the branch that its work is meant for.';
    return findings.add('pull_request', 'fault', text);
  }
  try {
    const destination = await findDestination(origin, base, env);
    const obstacles = await obstaclesOf(origin, base, destination, env, isBacklog);
    findings.add('pull_request', 'note', ...obstacles);
    const { owner, name } = destination.github?.repository ?? {};
    const text = `Kept work is pushed to ${destination.pushRemote}, for a pull request into ${destination.base} of ${owner}/${name}.`;
    if (obstacles.length === 0) findings.add('pull_request', 'ok', text);
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    findings.add('pull_request', 'fault', error.message);
  }
}
