import { existsSync } from 'node:fs';
import { UsageError } from '../../../core/errors.ts';
import { fetchUpstream } from '../../iteration/fetch-base.ts';
import type { Schedule } from '../../store/schedule.ts';
import { readBase } from '../../workspace/land/base.ts';
import { examineLaunch } from '../examine.ts';
import { planRun } from '../plan-run.ts';
import type { LaunchPlan } from '../prepare.ts';
import { repairEarlierRun } from '../repair-earlier-run.ts';
import { withStopFor } from './plan-schedule.ts';

/** The plan of the launch that was due at `due`, from the schedule's copies. Git needs the schedule's environment. */
export async function planNight(schedule: Schedule, due: number): Promise<LaunchPlan> {
  const { origin, base, flags, given, env, when, alertVariables } = schedule;
  if (!existsSync(origin))
    throw new UsageError(`The checkout ${origin} is gone. Put it back, or remove the schedule and add it where it is.`);
  await repairEarlierRun(origin);
  // If the fetch fails, the run goes on from what the repository has, and says so when it tries again.
  const known = await readBase(origin, base);
  if (known) await fetchUpstream(origin, known, env);

  const plan = planRun(await examineLaunch(origin, undefined, flags, env, { given, base }), flags, env);
  // With a file named, `config apply` does not read the worktree's copy, which may never have had these settings.
  return {
    ...plan,
    config: withStopFor(plan.config, when, due),
    configFile: given.config.file,
    scheduled: { due, base },
    alertVariables,
  };
}
