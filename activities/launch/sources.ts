import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskSource } from '../../core/backlog/state.ts';
import type { Task } from '../../core/backlog/task.ts';
import type { Charter } from '../../core/charter/charter.ts';
import { charterForGoal, type Goal } from '../../core/charter/goal.ts';
import { parseCharter } from '../../core/charter/parse.ts';
import { type ParsedConfig, parseConfig } from '../../core/config/parse.ts';
import { CONFIG_FILE, type Config } from '../../core/config/schema.ts';
import { HARNESS_NAMES } from '../agents/harness/registry.ts';
import { nextCharter } from '../store/charter.ts';
import { readText } from '../store/files.ts';
import type { Launch } from '../store/launch.ts';
import { readOnBranch } from '../workspace/branch/open-branch.ts';
import { findTestCommand } from './detect-commands.ts';
import { inCheckout, keptConfig, keptNote, type NamedCharter, type NamedConfig, protecting } from './named-files.ts';
import type { Place } from './place.ts';
import { refuseSparse } from './sparse.ts';
import { goalDigest, goalOf, isRunOf, nameAfter } from './typed-goal.ts';
import { insideRepository, readCharter, readConfig } from './user-files.ts';

/** The tasks of a backlog, and where they were read from. */
export interface TaskList {
  source: TaskSource;
  tasks: Task[];
  /** A sentence for each issue that has the label, and is not taken. */
  passedOver?: string[];
}

/** What a command names, already read. */
export interface Given {
  goal?: Goal;
  charter?: NamedCharter;
  config?: NamedConfig;
}

/** A launch's inputs, before flags apply. */
export interface Sources extends Pick<ParsedConfig, 'setsScribe' | 'sandboxOff'> {
  run: string;
  /** The run's last launch, if it has had one. */
  previous: Launch | undefined;
  goal: Goal | null;
  /** The goal's file has changed since the last launch, so its charter is written again. */
  revised: boolean;
  fileConfig: Config;
  /** The file's config, with what a typed goal implies. */
  config: Config;
  charterPath: string;
  /** The charter that was given. It replaces what is at `charterPath`. */
  given?: NamedCharter;
  /** Where the charter and the config came from, when a flag named them at this launch or an earlier one. */
  charterFile?: string;
  configFile?: string;
  /** The files in the checkout that the goal, the charter or the config was read from. They may be uncommitted. */
  namedFiles: string[];
  /** A backlog's tasks. */
  list?: TaskList;
  notes: string[];
}

const CHECK_TIMEOUT_MS = 10 * 60_000;

/** Works out which run is meant, and reads its config. `earlier` are this checkout's runs, newest first. */
export async function findSources(root: string, typed: Given & { name?: string }, earlier: Launch[]): Promise<Sources> {
  const hasConfig = existsSync(join(root, CONFIG_FILE));
  const local = typed.config ?? readConfig(root);
  await refuseSparse(root, local.config.goal);
  const named = (name: string): Launch | undefined => earlier.find(({ run }) => run === name);
  // With no run named here, a bare `run` means the last one: its files may exist only on its branch.
  const [last] = earlier;
  const isLasts = last?.charterPath === local.config.goal && holdsCharterOf(root, last);
  const isNamedHere = hasConfig || (existsSync(join(root, local.config.goal)) && !isLasts);
  const implied = isNamedHere || typed.charter || typed.config ? undefined : last;
  const run =
    typed.name ?? (typed.goal === undefined ? (implied?.run ?? local.config.run) : nameAfter(typed.goal, named));
  const previous = named(run);

  const other = typed.config ?? keptConfig(previous, root);
  const stored =
    !other && !hasConfig && previous?.branch ? await readOnBranch(root, previous.branch, CONFIG_FILE) : null;
  const {
    config: fileConfig,
    notes,
    setsScribe,
    sandboxOff,
  } = stored === null ? (other ?? local) : parseConfig(stored, { file: CONFIG_FILE, harnesses: HARNESS_NAMES });
  const isSame = previous !== undefined && (typed.goal ? isRunOf(typed.goal, previous) : !typed.charter);
  const revised = isSame && typed.goal !== undefined && typed.goal.text !== previous.goal;
  const goal = isSame && !revised ? goalOf(previous) : (typed.goal ?? null);
  const configFile = other?.file === CONFIG_FILE ? undefined : other?.file;
  const usual = insideRepository(root, fileConfig.goal, configFile);
  const charterSource = goal ? undefined : (typed.charter?.file ?? previous?.charterFile);
  const charterFile = charterSource === usual ? undefined : charterSource;
  const namedFiles = inCheckout([goal?.source?.file, charterFile, configFile]);
  const config = protecting(fileConfig, namedFiles);
  const sources = {
    ...{ run, previous, goal, revised, fileConfig, given: typed.charter, charterFile, configFile, namedFiles },
    ...{ setsScribe, sandboxOff },
    notes: charterFile && !typed.charter ? [...notes, keptNote('charter', charterFile)] : notes,
  };
  if (goal === null) return { ...sources, config, charterPath: charterFile ? `.ouroboros/goals/${run}.md` : usual };

  const fresh = existsSync(join(root, usual)) || previous ? `.ouroboros/goals/${run}-${goalDigest(goal)}.md` : usual;
  const kept = isSame ? previous.charterPath : null;
  const charterPath = kept && (!existsSync(join(root, kept)) || holdsCharterOf(root, previous)) ? kept : fresh;
  return { ...sources, config: forGoal(config, root), charterPath };
}

/** The charter that was given, else from the checkout, else from the run's branch, else written from the goal. */
export async function findCharter(
  root: string,
  sources: Pick<Sources, 'charterPath' | 'previous' | 'goal' | 'revised' | 'given' | 'charterFile'>,
): Promise<Charter> {
  const { charterPath, previous, goal, revised, given, charterFile } = sources;
  if (given) return parseCharter(given.text, given.file);
  if (charterFile && previous) return parseCharter(nextCharter(previous).text, charterFile);
  if (goal && revised) return parseCharter(charterForGoal(goal), charterPath);
  const known = goal === null || (previous !== undefined && isRunOf(goal, previous));
  if (known && !existsSync(join(root, charterPath)) && previous?.branch) {
    const stored = await readOnBranch(root, previous.branch, charterPath);
    if (stored !== null) return parseCharter(stored, charterPath);
  }
  if (goal === null || existsSync(join(root, charterPath))) return readCharter(root, charterPath);
  return parseCharter(charterForGoal(goal), charterPath);
}

/** The charter and config of the run that is meant here, when they are on its branch and not in this checkout. */
export async function filesOnBranch({
  here,
  earlier,
}: Place): Promise<{ run: string; branch: string; files: Record<string, string> } | null> {
  const { run, previous, goal, charterPath, charterFile } = await findSources(here, {}, earlier);
  const branch = previous?.branch;
  if (!branch || goal !== null || charterFile) return null;
  const missing = [CONFIG_FILE, charterPath].filter((path) => !existsSync(join(here, path)));
  const texts = await Promise.all(missing.map(async (path) => [path, await readOnBranch(here, branch, path)] as const));
  const found = texts.filter((entry): entry is [string, string] => entry[1] !== null);
  return found.length > 0 ? { run, branch, files: Object.fromEntries(found) } : null;
}

/** A typed goal's file may since hold another charter, so the title is compared. */
function holdsCharterOf(root: string, launch: Launch | undefined): boolean {
  const text = launch?.charterPath ? readText(join(root, launch.charterPath)) : null;
  if (!launch || text === null) return false;
  const goal = goalOf(launch);
  return goal === null || text.split(/\r?\n/).includes(charterForGoal(goal).split('\n')[0] ?? '');
}

/** The second "done" only confirms the first, so there is no rest between them. */
function forGoal(config: Config, root: string): Config {
  return {
    ...withTestCommand(config, root),
    idle_interval: 0,
    stop: { ...config.stop, on_done_accepted: config.stop.on_done_accepted ?? 2 },
  };
}

/** With no checks in the config, the project's own tests are the check. */
export function withTestCommand(config: Config, root: string): Config {
  const test = config.checks.length === 0 ? findTestCommand(root) : null;
  return test ? { ...config, checks: [{ name: 'tests', run: test, timeout: CHECK_TIMEOUT_MS }] } : config;
}
