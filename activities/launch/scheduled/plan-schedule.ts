import { CONFIG_FILE, type Config } from '../../../core/config/schema.ts';
import { parseUntil } from '../../../core/config/until.ts';
import { UsageError } from '../../../core/errors.ts';
import { deadlineOf } from '../../../core/run/deadline.ts';
import type { When } from '../../../core/schedule/night.ts';
import { alertVariables } from '../../alerts/variables.ts';
import type { Environment } from '../../store/environment.ts';
import type { Schedule } from '../../store/schedule.ts';
import { digestsOf } from '../../store/schedule-files.ts';
import { findRoot } from '../../workspace/branch/inspect-repository.ts';
import { baseNameAtLaunch } from '../base-name.ts';
import { examineLaunch } from '../examine.ts';
import type { RunFlags } from '../flags.ts';
import { branchOf, refuseCheckedOut } from '../place.ts';
import { planRun } from '../plan-run.ts';
import type { LaunchPlan } from '../prepare.ts';

/** The flags that every scheduled launch has. */
const SCHEDULED = { worktree: true, followBase: true } satisfies RunFlags;

export interface ScheduleRequest {
  when: When;
  cwd: string;
  goal: string | undefined;
  flags: RunFlags;
  env: Environment;
  /** For a schedule that exists. Otherwise it is what a launch would now begin from. */
  base?: string;
}

/** Makes a launch's checks, and copies what steers it. It changes nothing. */
export async function planSchedule(request: ScheduleRequest): Promise<{ schedule: Schedule; plan: LaunchPlan }> {
  const { when, cwd, goal, env } = request;
  const flags = { ...request.flags, ...SCHEDULED };
  const examination = await examineLaunch(cwd, goal, flags, env, { base: request.base, later: true });
  const { place, config } = examination;
  if (place.inside) throw new UsageError(`This is a run's worktree. Add the schedule in ${place.origin}.`);
  if (config && (await findRoot(place.origin))) await refuseCheckedOut(place.origin, branchOf(config));
  const plan = planRun(examination, flags, env);
  const { runId, run, origin, repository, branch, charter, charterPath, charterFile, fileConfig } = plan;
  const base = request.base ?? (await baseNameAtLaunch({ runId, origin, branch, startedAt: Date.now() }));
  if (base === undefined)
    throw new UsageError('A schedule needs a base branch to follow. Switch to the branch that its work is meant for.');

  const { goal: source, setsScribe, sandboxOff, list: listed } = examination.sources ?? {};
  const list = listed?.source.kind === 'file' ? listed : undefined;
  const charterSource = charterFile ?? charterPath ?? fileConfig.goal;
  const configSource = plan.configFile ?? CONFIG_FILE;
  const files = [source ? source.source?.file : charterSource, configSource, list?.source.name].flatMap(
    (file) => file || [],
  );
  const schedule: Schedule = {
    ...{ id: runId, run, when, origin, repository, base, cwd, goal: goal ?? null },
    flags: { ...flags, runName: run },
    given: {
      goal: source ?? undefined,
      charter: charter ? { file: charterSource, text: charter.text } : undefined,
      config: { file: configSource, config: fileConfig, setsScribe, sandboxOff, notes: [] },
      list,
    },
    digests: digestsOf(origin, files),
    env,
    alertVariables: alertVariables(env, origin),
  };
  return { schedule, plan };
}

/** `until: 07:30` means the first 07:30 after the night was due, on the schedule's clock. Throws if that has passed. */
export function withStopFor(config: Config, { zone }: When, due: number): Config {
  const { until } = config.stop;
  if (until === null) return config;
  const stop = { ...config.stop, until: new Date(parseUntil(until, due, zone)).toISOString() };
  deadlineOf(stop, due, Math.max(due, Date.now()));
  return { ...config, stop };
}
