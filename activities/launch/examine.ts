import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Charter } from '../../core/charter/charter.ts';
import { goalWarnings } from '../../core/charter/goal.ts';
import { charterWarnings } from '../../core/charter/warnings.ts';
import { CONFIG_FILE, type Config, defaultConfig } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { describeSecret, findCredentials } from '../../core/redact.ts';
import { deadlineOf } from '../../core/run/deadline.ts';
import { THREE_ROLES } from '../../core/run/flow.ts';
import { secretsIn } from '../../core/secrets/variables.ts';
import { commandLine } from '../../core/shell.ts';
import { plural } from '../../core/text.ts';
import { type Prober, proberFor, type ResolvedChains, resolveChains } from '../agents/resolve-chains.ts';
import type { Environment } from '../store/environment.ts';
import type { Launch } from '../store/launch.ts';
import { isLive, liveRuns } from '../store/runs.ts';
import { findRoot, repositoryName } from '../workspace/branch/inspect-repository.ts';
import { CheckoutLock } from '../workspace/checkout-lock.ts';
import { within } from '../workspace/git/paths.ts';
import { requireSandbox, UNTRIED } from './check-sandbox.ts';
import { examinePullRequest } from './examine-pull-request.ts';
import { type CheckName, type Finding, type Findings, gatherFindings } from './findings.ts';
import { checkRunFlags, type RunFlags, withRunFlags } from './flags.ts';
import { inCheckout, locateFile, readNamedCharter, readNamedConfig } from './named-files.ts';
import { checkGit, checkGitFromBase, findPlace, type Place, workplaceOf } from './place.ts';
import { protectedFolderNotes } from './protected-folders.ts';
import { findCharter, findSources, type Given, type Sources, type TaskList } from './sources.ts';
import {
  checkBacklogFlags,
  dependencyNotes,
  findBacklogCharter,
  findBacklogSources,
  namesBacklog,
  readTaskList,
} from './task-list.ts';
import { readGoal } from './typed-goal.ts';

/** The checks' results. A field is `null` when a fault prevented determining it. */
export interface Examination {
  findings: Finding[];
  place: Place;
  sources: Sources | null;
  config: Config | null;
  /** Where the run would work: `null` is a new worktree. */
  dir: string | null;
  repository: string | null;
  charter: Charter | null;
  resolved: ResolvedChains | null;
  /** Caches its results. */
  probe: Prober;
}

/** How a schedule's checks differ from a command's. */
export interface ScheduleChecks {
  /** Its copies, in place of the goal and the files. */
  given?: Given & { list?: TaskList };
  /** The branch to start from, in place of the checkout's HEAD. */
  base?: string;
  /** The launch is for later, so a run that is live now is not in its way. */
  later?: boolean;
}

/** The checks of both `run` and `doctor`. They start nothing and change nothing, and only a bad flag throws. */
export async function examineLaunch(
  cwd: string,
  goal: string | undefined,
  flags: RunFlags,
  env: Environment,
  { given: copies, base, later }: ScheduleChecks = {},
): Promise<Examination> {
  checkRunFlags(flags);
  if (goal !== undefined && flags.charter !== undefined)
    throw new UsageError('A goal takes the place of a charter. Give either the goal or --charter.');
  checkBacklogFlags(goal, flags);
  const isBacklog = namesBacklog(flags);
  const findings = gatherFindings();
  const place = await findPlace(cwd);
  const name = flags.runName ?? (goal === undefined && !isBacklog ? place.inside?.run : undefined);
  const given = copies ?? (await readGiven(cwd, goal, flags, place, findings));
  const list = isBacklog
    ? await findings.attempt('charter', () => copies?.list ?? readTaskList(cwd, flags, place, env))
    : undefined;
  const sourcesOf = (read: Given): Promise<Sources> =>
    list ? findBacklogSources(place, read, list, name) : findSources(place.here, { ...read, name }, place.earlier);
  const sources = given && list !== null ? await findings.attempt('config', () => sourcesOf(given)) : null;
  const config = sources && (await checkConfig(place, sources, flags, findings));

  // With an invalid config, the remaining checks use the defaults.
  const assumed = config ?? withRunFlags({ ...defaultConfig(), run: name ?? defaultConfig().run }, flags);
  const charterPath = sources?.charterPath ?? assumed.goal;
  const namedFiles = sources?.namedFiles ?? typedFiles(cwd, goal, flags, place);
  const dir = workplaceOf(place, sources?.previous, flags.worktree);
  // A live run dirties the tree, so the git checks are skipped.
  const live = liveRunIn(dir, sources?.previous?.runId) ?? (dir === null ? undefined : await liveLoopBelow(dir));
  if (live && !later) findings.add('run', 'fault', alreadyLiveText(live.run));
  const obstacle = live || dir === null ? null : new CheckoutLock(dir).obstacle();
  if (obstacle) findings.add('run', 'fault', obstacle);
  const otherKinds = [...place.loops, ...(isBacklog ? place.earlier : place.backlogs)];
  const sameName = (sources || !isBacklog) && otherKinds.find(({ run }) => run === assumed.run);
  if (sameName && (later || sameName.runId !== live?.runId)) findings.add('run', 'fault', nameTakenText(sameName));
  const workplace = { dir, config: assumed, charterPath, namedFiles };
  const repository = await findings.attempt('git', () => {
    if (live || obstacle) return later ? repositoryName(place.origin) : null;
    return base === undefined ? checkGit(place, workplace, findings) : checkGitFromBase(place, { ...workplace, base });
  });

  if (config?.git.pull_request && repository !== null)
    await examinePullRequest(place, config, env, findings, isBacklog, base);

  findings.add('git', 'note', ...protectedFolderNotes(place.origin));
  if (config && (isBacklog || later))
    findings.add('git', 'note', ...(await dependencyNotes(place.origin, config, isBacklog ? 'Each task' : 'The run')));

  const origin = sources ?? { charterPath, previous: undefined, goal: null, revised: false };
  const isKnown =
    sources !== null ||
    ((goal ?? flags.charter ?? flags.config) === undefined && existsSync(join(place.here, charterPath)));
  const charter = isBacklog
    ? sources &&
      (await findings.attempt('charter', () =>
        copies && !copies.charter ? null : findBacklogCharter(place.here, sources),
      ))
    : isKnown
      ? await findings.attempt('charter', () => findCharter(place.here, origin))
      : null;
  const secret = charter && describeSecret(charter.text, secretsIn(env), findCredentials);
  if (secret) findings.add('charter', 'fault', `The charter is committed, and it holds ${secret}`);
  else if (charter && !isBacklog) describeCharter(charter, origin, assumed, findings);

  const probe = proberFor({ ...env, PWD: place.here }, assumed.limits.billing);
  const why = flags.issues === undefined ? undefined : 'is needed for issues, which anyone can write';
  const [resolved, sandboxNotes] = await Promise.all([
    config && findings.attempt('harness', () => resolveChains(config, probe)),
    findings.attempt('sandbox', () => requireSandbox(assumed, dir ?? place.here, env, why)),
  ]);
  if (sandboxNotes && assumed.sandbox.enabled && !sandboxNotes.some((note) => note.includes(UNTRIED)))
    findings.add('sandbox', 'ok', 'It is on, and a trial command ran inside.');
  findings.add('sandbox', 'note', ...(sandboxNotes ?? []));
  findings.add('harness', 'note', ...(resolved?.notes ?? []));
  return { findings: findings.all, place, sources, config, dir, repository, charter, resolved, probe };
}

/** The live run that works in this folder, or has this id. */
export function liveRunIn(dir: string | null, runId?: string): Launch | undefined {
  return liveRuns().find((launch) => (launch.dir === dir || launch.runId === runId) && isLive(launch));
}

/** A one-agent loop in a subfolder of this checkout, whose edits a run would commit. */
export async function liveLoopBelow(root: string): Promise<Launch | undefined> {
  const below = liveRuns().filter((launch) => within(launch.dir, root) && isLive(launch));
  for (const launch of below) if ((await findRoot(launch.dir)) === root) return launch;
}

export function alreadyLiveText(run: string): string {
  const typed = (verb: string): string => `"${commandLine('ouroboros', verb, run)}"`;
  return `The run "${run}" is already live here. See it with ${typed('status')}, continue it after a reboot with ${typed('resume')}, end it with ${typed('stop')}, or start another beside it with --worktree and --run-name.`;
}

/** Two flows under one name would share a journal, and each would count the other's iterations as its own. */
export function nameTakenText({ run, flow, task, backlog }: Launch): string {
  if (task) return `"${run}" here is a task of the backlog "${task.run}", and runs only with it.`;
  const loop = backlog ? 'a backlog' : `a one-agent loop of the flow ${flow}`;
  const kind = flow === THREE_ROLES ? 'a run with a charter' : loop;
  return `"${run}" here is ${kind}. Give this one another name with --run-name.`;
}

/** `null` when one of the files cannot be read. */
async function readGiven(
  cwd: string,
  typedGoal: string | undefined,
  flags: RunFlags,
  place: Place,
  findings: Findings,
): Promise<Given | null> {
  const read = async <T>(check: CheckName, typed: string | undefined, reader: FileReader<T>) =>
    typed === undefined ? undefined : findings.attempt(check, () => reader(typed, cwd, place));
  const goal = await read('charter', typedGoal, readGoal);
  const charter = await read('charter', flags.charter, readNamedCharter);
  const config = await read('config', flags.config, readNamedConfig);
  return goal === null || charter === null || config === null ? null : { goal, charter, config };
}

type FileReader<T> = (typed: string, cwd: string, place: Place) => T;

/** So that a file with a fault in it is not reported as an uncommitted change too. */
function typedFiles(cwd: string, goal: string | undefined, flags: RunFlags, { here }: Place): string[] {
  const typed = [goal?.startsWith('@') ? goal.slice(1) : undefined, flags.charter, flags.config, flags.tasks];
  return inCheckout(typed.map((path) => path && locateFile(path, cwd, here).file));
}

async function checkConfig({ here }: Place, sources: Sources, flags: RunFlags, findings: Findings): Promise<Config> {
  const config = { ...withRunFlags(sources.config, flags), run: sources.run };
  await findings.attempt('config', () => {
    deadlineOf(config.stop, Date.now(), Date.now());
    const file = sources.configFile ?? (existsSync(join(here, CONFIG_FILE)) ? CONFIG_FILE : null);
    const source = file ? `${file} is valid` : 'This checkout has no config';
    findings.add(
      'config',
      'ok',
      `${source}. The run is "${config.run}", with ${plural(config.checks.length, 'check')}.`,
    );
  });
  findings.add('config', 'note', ...sources.notes);
  return config;
}

function describeCharter(
  charter: Charter,
  { goal, revised, ...paths }: Pick<Sources, 'charterPath' | 'charterFile' | 'goal' | 'revised'>,
  { stop }: Config,
  findings: Findings,
): void {
  const { criteria, title } = charter;
  const charterPath = paths.charterFile ?? paths.charterPath;
  const checked = criteria.filter(({ check }) => check).length;
  const tally = `${plural(criteria.length, 'criterion', 'criteria')}, ${checked} with a check`;
  findings.add('charter', 'ok', `${charterPath} is "${title}": ${tally}.`);
  if (revised)
    findings.add('charter', 'note', `${goal?.source?.file} has changed, so ${charterPath} is written again from it.`);
  if (goal) findings.add('charter', 'note', ...goalWarnings(goal));
  // A typed goal is always a task, and an open-ended run with a stop condition needs no warning.
  if (goal !== null || (criteria.length === 0 && Object.values(stop).some((value) => value !== null))) return;
  const located = (advice: string): string => advice.replace(/^line (?=\d)/, () => `${charterPath}:`);
  findings.add('charter', 'note', ...charterWarnings(charter).map(located));
}
