import { UsageError } from '../../core/errors.ts';
import { BACKLOG, THREE_ROLES } from '../../core/run/flow.ts';
import type { Environment } from '../store/environment.ts';
import { ownerKey, ownerName } from '../store/owner-key.ts';
import { runIdOf, worktreePath } from '../store/runs.ts';
import type { Examination } from './examine.ts';
import { messagesAt } from './findings.ts';
import type { RunFlags } from './flags.ts';
import { branchOf } from './place.ts';
import type { LaunchPlan } from './prepare.ts';
import { withOpenPullRequests } from './task-list.ts';

/** The plan of a three-role run or a backlog. Throws one `UsageError` with every fault that was found. */
export function planRun(examination: Examination, { shared }: RunFlags, env: Environment): LaunchPlan {
  const { findings, place, sources, config, dir, repository, charter, resolved } = examination;
  const faults = messagesAt('fault', findings);
  if (faults.length > 0 || !sources || !config || !resolved || repository === null)
    throw new UsageError(faults.join('\n\n'));

  const runId = runIdOf(place.origin, config.run);
  const { charterPath, goal, fileConfig, charterFile, configFile } = sources;
  const list = sources.list && config.git.pull_request ? withOpenPullRequests(runId, sources.list) : sources.list;
  return {
    ...{
      runId,
      run: config.run,
      flow: list ? BACKLOG : THREE_ROLES,
      charterPath: charter && charterPath,
      config,
      fileConfig,
      list,
    },
    ...{ goal: goal?.text ?? null, goalSource: goal?.source, charterFile, configFile },
    ...{ origin: place.origin, dir: dir ?? worktreePath(runId), branch: branchOf(config) },
    ...{ repository, charter, resolved, env, owner: ownerName(), ownerKey: shared ? null : ownerKey() },
    notes: messagesAt('note', findings),
  };
}
