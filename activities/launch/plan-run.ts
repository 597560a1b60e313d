import type { Charter } from '../../core/charter/charter.ts';
import { UsageError } from '../../core/errors.ts';
import { THREE_ROLES } from '../../core/run/flow.ts';
import type { Cast } from '../agents/resolve-chains.ts';
import type { Environment } from '../store/environment.ts';
import type { Launch } from '../store/launch.ts';
import { runIdOf } from '../store/runs.ts';
import { worktreePath } from '../workspace/checkout-of.ts';
import { alreadyLiveText, examineLaunch } from './examine.ts';
import { messagesAt } from './findings.ts';
import type { RunFlags } from './flags.ts';
import { branchOf } from './place.ts';

/** A launch that has passed every check, and changed nothing yet. */
export interface LaunchPlan
  extends Pick<
    Launch,
    'run' | 'flow' | 'origin' | 'dir' | 'branch' | 'charterPath' | 'goal' | 'config' | 'fileConfig' | 'flowSettings'
  > {
  /** For display. */
  repository: string;
  charter: Charter | null;
  cast: Cast;
  shared: boolean;
  env: Environment;
  notes: string[];
}

/** Makes `doctor`'s checks. Bad input throws one `UsageError` with every fault. */
export async function planLaunch(
  cwd: string,
  goal: string | undefined,
  flags: RunFlags,
  env: Environment,
): Promise<LaunchPlan> {
  const { findings, place, sources, config, dir, repository, charter, cast } = await examineLaunch(
    cwd,
    goal,
    flags,
    env,
  );
  const faults = messagesAt('fault', findings);
  if (faults.length > 0 || !sources || !config || !cast || repository === null)
    throw new UsageError(faults.join('\n\n'));
  return {
    run: config.run,
    flow: THREE_ROLES,
    origin: place.origin,
    dir: dir ?? worktreePath(runIdOf(place.origin, config.run)),
    branch: branchOf(config),
    charterPath: sources.charterPath,
    goal: sources.goal,
    config,
    fileConfig: sources.fileConfig,
    repository,
    charter,
    cast,
    shared: flags.shared ?? false,
    env,
    notes: messagesAt('note', findings),
  };
}

export function alreadyLive(run: string): UsageError {
  return new UsageError(alreadyLiveText(run));
}
