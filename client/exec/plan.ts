import { existsSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { proberFor, resolveChains } from '../../activities/agents/resolve-chains.ts';
import { requireSandbox } from '../../activities/launch/check-sandbox.ts';
import { liveLoopBelow, nameTakenText } from '../../activities/launch/examine.ts';
import { checkedName, type StopFlags, withStopFlags } from '../../activities/launch/flags.ts';
import type { LaunchPlan } from '../../activities/launch/prepare.ts';
import { protectedFolderNotes } from '../../activities/launch/protected-folders.ts';
import { readConfig } from '../../activities/launch/user-files.ts';
import { shownPath } from '../../activities/process/flow/run-flow.ts';
import type { Environment } from '../../activities/store/environment.ts';
import { type Launch, readLaunch } from '../../activities/store/launch.ts';
import { ownerKey, ownerName } from '../../activities/store/owner-key.ts';
import { isLive, liveRuns, runIdOf } from '../../activities/store/runs.ts';
import { checkBranch, findRoot, inspectRepository } from '../../activities/workspace/branch/inspect-repository.ts';
import { within } from '../../activities/workspace/git/paths.ts';
import { runBranch } from '../../activities/workspace/git/refs.ts';
import { CONFIG_FILE, type Config, defaultConfig } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { FLOW_CHOICES } from '../../core/flows/registry.ts';
import { deadlineOf } from '../../core/run/deadline.ts';
import { type ConfiguredFlow, chooseFlow } from './choose-flow.ts';
import { resolveSettings, settingChoices } from './settings.ts';
import { readTask } from './task.ts';
import { resolveNamedChains } from './user-flow.ts';

export interface ExecFlags extends StopFlags {
  flow?: string;
  agent?: string[];
  config?: string;
  /** The flow's settings that were given as flags. */
  settings: Record<string, string>;
  /** The names of the command's own flags, which no flow's setting can have. */
  ownNames: string[];
  detach?: boolean;
  commit?: boolean;
  allowDirty?: boolean;
  sandbox?: boolean;
  runName?: string;
}

/** The loop that a command line asks for. It may be live already. */
export interface LoopRequest
  extends Pick<LaunchPlan, 'runId' | 'run' | 'flow' | 'dir' | 'branch' | 'goal' | 'config' | 'fileConfig'>,
    Omit<ConfiguredFlow, 'actor' | 'warnings'> {
  notes: string[];
}

/** Reads and checks all that was typed. Bad input throws `UsageError`. */
export async function readLoopRequest(words: string[], flags: ExecFlags): Promise<LoopRequest> {
  if (flags.flow === undefined) throw new UsageError(`Name a flow with -f. ${FLOW_CHOICES}`);
  const here = realpathSync(process.cwd());
  const root = (await findRoot(here)) ?? here;
  const dir = flags.commit ? root : here;
  const { config: fileConfig, notes } = readConfig(existsSync(join(dir, CONFIG_FILE)) ? dir : root);
  const sandbox = { ...fileConfig.sandbox, enabled: fileConfig.sandbox.enabled || Boolean(flags.sandbox) };
  const site = { here, root, dir, config: { ...fileConfig, sandbox } };
  const chosen = await chooseFlow(flags.flow, site, flags.ownNames);
  const { flow } = chosen.table;
  const { flags: ownFlags, others } = chosen.takeFlags(words);
  const goal = await readTask(others, settingChoices(chosen.table));
  const run = checkedName(flags.runName) ?? chosen.run;
  const runId = runIdOf(dir, run);
  const previous = readLaunch(runId);
  if (previous && previous.flow !== flow) throw new UsageError(nameTakenText(previous));

  const given = { remembered: previous?.flowSettings, file: flags.config, flags: { ...flags.settings, ...ownFlags } };
  const { actor, warnings, ...cast } = chosen.configure(resolveSettings(chosen.table, given), flags.agent ?? []);
  const config = { ...withStopFlags(forOneAgent(site.config), flags), run, roles: { ...fileConfig.roles, actor } };
  config.git.allow_dirty ||= flags.allowDirty ?? false;
  deadlineOf(config.stop, Date.now(), Date.now());
  if (dir !== here) notes.push(`With --commit the agent works at the root of the repository, ${dir}.`);
  notes.push(...warnings);
  const branch = flags.commit ? runBranch(run) : null;
  return { runId, run, flow, dir, branch, goal, config, fileConfig, notes, ...cast };
}

/** Checks that the loop can start here, changing nothing. */
export async function planLoop(request: LoopRequest, env: Environment): Promise<LaunchPlan> {
  const { dir, branch, config, flowCopy, named } = request;
  const other =
    liveRuns().find((launch) => holds(launch, dir) && isLive(launch)) ??
    (branch === null ? undefined : await liveLoopBelow(dir));
  if (other)
    throw new UsageError(`The run "${other.run}" is live in ${other.dir}. End it with "ouroboros stop ${other.run}".`);
  // A flow's files may be uncommitted, as they are once the user has fixed them.
  const namedFiles = Object.keys(flowCopy?.source.files ?? {}).map((url) => shownPath(url, dir));
  const options = { allowDirty: config.git.allow_dirty, charterPath: CONFIG_FILE, namedFiles };
  const repository = branch === null ? basename(dir) : (await inspectRepository(dir, options)).name;
  if (branch !== null) await checkBranch(dir, branch);
  const probe = proberFor({ ...env, PWD: dir }, config.limits.billing);
  const resolved = await (named ? resolveNamedChains(named, config, probe) : resolveChains(config, probe, ['actor']));
  const notes = [...request.notes, ...resolved.notes, ...protectedFolderNotes(dir)];
  notes.push(...(await requireSandbox(config, dir, env)));
  return {
    ...request,
    origin: dir,
    repository,
    charterPath: null,
    charter: null,
    resolved,
    owner: ownerName(),
    ownerKey: ownerKey(),
    env,
    notes,
  };
}

/** The config's stops, checks and branch are those of its three-role run. */
function forOneAgent(config: Config): Config {
  const { stop, checks, metric, git } = defaultConfig();
  return { ...config, stop, checks, metric, git: { ...git, allow_dirty: config.git.allow_dirty } };
}

/** A run that commits has every folder of its checkout. */
function holds(launch: Launch, dir: string): boolean {
  return launch.dir === dir || (launch.branch !== null && within(dir, launch.dir));
}
