import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Charter } from '../../core/charter/charter.ts';
import { charterForGoal, type Goal } from '../../core/charter/goal.ts';
import { parseCharter } from '../../core/charter/parse.ts';
import { parseConfig } from '../../core/config/parse.ts';
import { CONFIG_FILE, type Config } from '../../core/config/schema.ts';
import { HARNESS_NAMES } from '../agents/harness/registry.ts';
import { readText } from '../store/files.ts';
import type { Launch } from '../store/launch.ts';
import { readOnBranch } from '../workspace/branch/open-branch.ts';
import { findTestCommand } from './detect-commands.ts';
import type { Place } from './place.ts';
import { refuseSparse } from './sparse.ts';
import { goalDigest, goalFileOf, goalOf, isRunOf, nameAfter } from './typed-goal.ts';
import { insideRepository, readCharter, readConfig } from './user-files.ts';

/** A launch's inputs, before flags apply. */
export interface Sources {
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
  notes: string[];
}

const CHECK_TIMEOUT_MS = 10 * 60_000;

/** Works out which run is meant, and reads its config. `earlier` are this checkout's runs, newest first. */
export async function findSources(
  root: string,
  typed: { goal?: Goal; name?: string },
  earlier: Launch[],
): Promise<Sources> {
  const hasConfig = existsSync(join(root, CONFIG_FILE));
  const local = readConfig(root);
  await refuseSparse(root, local.config.goal);
  const named = (name: string): Launch | undefined => earlier.find(({ run }) => run === name);
  // With no run named here, a bare `run` means the last one: its files may exist only on its branch.
  const [last] = earlier;
  const isLasts = last?.charterPath === local.config.goal && holdsCharterOf(root, last);
  const isNamedHere = hasConfig || (existsSync(join(root, local.config.goal)) && !isLasts);
  const implied = isNamedHere ? undefined : last;
  const run =
    typed.name ?? (typed.goal === undefined ? (implied?.run ?? local.config.run) : nameAfter(typed.goal, named));
  const previous = named(run);

  const stored = !hasConfig && previous?.branch ? await readOnBranch(root, previous.branch, CONFIG_FILE) : null;
  const { config: fileConfig, notes } =
    stored === null ? local : parseConfig(stored, { file: CONFIG_FILE, harnesses: HARNESS_NAMES });
  const isSame = previous !== undefined && (typed.goal === undefined || isRunOf(typed.goal, previous));
  const revised = isSame && typed.goal !== undefined && typed.goal.text !== previous.goal;
  const goal = isSame && !revised ? goalOf(previous) : (typed.goal ?? null);
  const sources = { run, previous, goal, revised, fileConfig, notes };
  const usual = insideRepository(root, fileConfig.goal);
  if (goal === null) return { ...sources, config: fileConfig, charterPath: usual };

  const fresh = existsSync(join(root, usual)) || previous ? `.ouroboros/goals/${run}-${goalDigest(goal)}.md` : usual;
  const kept = isSame ? previous.charterPath : null;
  const charterPath = kept && (!existsSync(join(root, kept)) || holdsCharterOf(root, previous)) ? kept : fresh;
  return { ...sources, config: forGoal(fileConfig, root, goalFileOf(goal)), charterPath };
}

/** The charter from the checkout, else from the run's branch, else written from the goal. */
export async function findCharter(
  root: string,
  { charterPath, previous, goal, revised }: Pick<Sources, 'charterPath' | 'previous' | 'goal' | 'revised'>,
): Promise<Charter> {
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
  const { run, previous, goal, charterPath } = await findSources(here, {}, earlier);
  const branch = previous?.branch;
  if (!branch || goal !== null) return null;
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

/**
 * The second "done" only confirms the first, so there is no rest between them. The goal's file is protected, since a
 * box that an agent ticked would be no criterion at the next launch.
 */
function forGoal(config: Config, root: string, file: string | null): Config {
  const test = config.checks.length === 0 ? findTestCommand(root) : null;
  return {
    ...config,
    idle_interval: 0,
    protect: file ? [...config.protect, file.replace(/^!/, './!')] : config.protect,
    stop: { ...config.stop, on_done_accepted: config.stop.on_done_accepted ?? 2 },
    checks: test ? [{ name: 'tests', run: test, timeout: CHECK_TIMEOUT_MS }] : config.checks,
  };
}
