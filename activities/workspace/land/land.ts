// Derives, from the run's branch, the branch that a colleague would have written. See docs/landing.md.

import { UsageError } from '../../../core/errors.ts';
import { commandLine } from '../../../core/shell.ts';
import { oneLine } from '../../../core/text.ts';
import { digest } from '../../store/digest.ts';
import { type Environment, hasEnvironment, ownEnvironment, savedEnvironment } from '../../store/environment.ts';
import { homeFolder } from '../../store/home.ts';
import { ProcessLock } from '../../store/lock.ts';
import { withGitEnvironment } from '../git/command.ts';
import { statOf } from '../git/file-names.ts';
import { commonDirOf } from '../git/git-folder.ts';
import { descends, listWorktrees, resolveCommit } from '../git/refs.ts';
import { treeOf } from '../git/trees.ts';
import { withOutsideGit } from '../sandbox/outside.ts';
import { findBase } from './base.ts';
import { checksFor, runChecks } from './checks.ts';
import { commitSteps } from './commit-steps.ts';
import { type Confinement, withConfinement } from './confined.ts';
import { conflictRefusal } from './conflicts.ts';
import { chooseDestination, landingBranch } from './destination.ts';
import { readUnits, type Unit } from './history.ts';
import { hasHooks, hookFolder, insideWorktree } from './hooks.ts';
import { provideIgnoredFiles } from './ignored-files.ts';
import { type Landing, type LandRequest, Refused } from './landing.ts';
import { memorySteps } from './memory.ts';
import { type Job, planSteps, type Step } from './plan.ts';
import { findLanded, type NewRecord, readRecords, writeRecord } from './records.ts';
import { openScratch, removeScratch, type Scratch, scratchFor } from './scratch.ts';
import { readUserSettings } from './sign.ts';
import { launchOf, type RunSource, sourceOf } from './source.ts';
import { landedByTasks, readTaskRecords } from './task-landings.ts';

type Keys = Pick<NewRecord, 'inBase' | 'adds' | 'removes'>;

/**
 * Builds or extends the run's landing branch. Nothing changes until the hooks, the signing and the checks have all
 * passed, so it is safe to repeat after a crash. Bad input is a `UsageError`; any other obstacle is `refusal`.
 */
export async function land(request: LandRequest): Promise<Landing> {
  const { run } = request;
  const env = request.env ?? environmentFor(request);
  const source =
    'runId' in run ? await withGitEnvironment(env, () => withOutsideGit(run, env, () => sourceOf(run))) : run;
  const launch = launchOf(run);
  return withConfinement(source, { env, launch }, (confinement) => landFrom(source, request, confinement));
}

function landFrom(source: RunSource, request: LandRequest, { env, sandbox }: Confinement): Promise<Landing> {
  return withGitEnvironment(env, async () => {
    const { root, view } = source;
    const { name = view.run } = request;
    const base = await chooseBase(source, request);
    const landing: Landing = {
      ...{ root, branch: landingBranch(name), onto: base.name, tip: null, commits: [], added: 0 },
      ...{ held: [], checks: [], conflicts: [], refusal: null },
    };
    const id = `land-${digest(`${commonDirOf(root)}\0${name}`, 12)}`;
    const lock = new ProcessLock(homeFolder('locks', id));
    const scratch = scratchFor(root, name, id, { env, sandbox, signal: request.signal });
    if (!lock.tryTake()) {
      const text = `Process ${lock.holder()?.pid} is landing "${name}" now. Land again when it has ended.`;
      return { ...landing, refusal: new Refused('busy', text).refusal };
    }
    try {
      await removeScratch(scratch);
      const { job, keys } = await prepareJob(source, base, request);
      refuseLeavingPullRequest(job, request);
      landing.branch = job.destination.branch;
      landing.held = job.leftOut.flatMap(({ state, iterations }) => (state === 'held' ? iterations : []));
      return { ...landing, ...(await build(job, keys, request, scratch)) };
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      return { ...landing, refusal: error.refusal, conflicts: error.conflicts };
    } finally {
      await removeScratch(scratch).finally(() => lock.release());
    }
  });
}

function environmentFor({ run, unattended }: LandRequest): Environment {
  return unattended && 'runId' in run && hasEnvironment(run.runId) ? savedEnvironment(run.runId) : ownEnvironment();
}

export async function chooseBase(
  { root, view }: RunSource,
  { onto, name = view.run }: Pick<LandRequest, 'onto' | 'name'> = {},
): Promise<Job['base']> {
  if (onto !== undefined) {
    const commit = await resolveCommit(root, onto);
    if (commit) return { name: onto, commit };
    throw new UsageError(`--onto: expected a branch or a commit of ${root}, found "${oneLine(onto, 100)}".`);
  }
  const base = await findBase(root, view);
  if (base) return { name: base.name, commit: (await upstreamOfPushed(root, name, base)) ?? base.commit };
  const cause = view.baseBranch
    ? `The branch that "${view.run}" began from, ${view.baseBranch}, is gone.`
    : `It is not known which branch "${view.run}" began from.`;
  throw new UsageError(`${cause} Name one: ${commandLine('ouroboros', 'land', view.run)} --onto BRANCH`);
}

/** A branch that is pushed goes on from the base's upstream, or it would push commits that the user has not. */
async function upstreamOfPushed(root: string, run: string, base: Job['base']): Promise<string | null> {
  const last = (await readRecords(root, run)).at(-1);
  if (last?.state !== 'pushed' || (await descends(root, base.commit, last.tip))) return null;
  const upstream = await resolveCommit(root, `${base.name}@{upstream}`);
  return upstream && (await descends(root, upstream, last.onto)) ? upstream : null;
}

/** Only the latest landing branch is watched, so another would leave the pull request behind. */
function refuseLeavingPullRequest(
  { source: { view }, base, destination }: Job,
  { onto, unattended }: LandRequest,
): void {
  const pull = view.keepsPullRequest && !view.stopped ? view.pullRequest : null;
  if (onto !== undefined && !unattended && pull?.state === 'open' && pull.branch !== destination.branch)
    throw new Refused('busy', `The run is keeping ${pull.url} up to date. Stop it before you land onto ${base.name}.`);
}

/** Works out what is wanted, what the base and the landing branch have already, and so what is to be done. */
export async function prepareJob(
  source: RunSource,
  base: Job['base'],
  request: LandRequest,
): Promise<{ job: Job; keys: Keys }> {
  const { root, view } = source;
  const { name = view.run } = request;
  const [units, records] = await Promise.all([readUnits(source, base.commit), readRecords(root, name)]);
  const { inBase, hasLast } = await findLanded(root, records, base.commit);
  const isWholeBacklog = view.backlog && name === view.run;
  const tasks = await readTaskRecords(root, view.run, isWholeBacklog ? units.map(({ key }) => key) : []);
  for (const key of await landedByTasks(root, tasks, base.commit)) inBase.add(key);
  const wanted = chooseUnits(source, units, request.only).filter(({ key }) => !inBase.has(key));

  const last = records.at(-1);
  const isPrefix =
    last?.adds.every((key, at) => wanted[at]?.key === key) === true &&
    (last.verified || request.verify === false) &&
    last.squash === Boolean(request.squash) &&
    last.withMemory === Boolean(request.withMemory) &&
    (!(last.squash || last.withMemory) || last.whole === source.tip);
  const destination = await chooseDestination({
    root,
    run: name,
    base,
    last,
    hasLast,
    isPrefix,
    keepsBranch: request.keepsBranch,
  });
  const { grows } = destination;
  const had = new Set([...inBase, ...(grows?.adds ?? [])].filter((key) => !grows?.removes.includes(key)));
  const add = wanted.filter(({ key }) => !had.has(key));
  const remove = units.filter(({ key, state }) => state === 'reverted' && had.has(key));
  const has = new Set([...had, ...add.map(({ key }) => key)]);
  for (const { key } of remove) has.delete(key);

  const leftOut = units.filter(({ key }) => !has.has(key));
  const isFirstAndFull = !grows && had.size === 0 && !request.only;
  const keys = {
    inBase: [...inBase],
    adds: [...has].filter((key) => !inBase.has(key)),
    removes: [...inBase].filter((key) => !has.has(key)),
  };
  return { job: { source, name, base, destination, records, units, add, remove, leftOut, isFirstAndFull }, keys };
}

function chooseUnits({ view }: RunSource, units: Unit[], only: number[] | undefined): Unit[] {
  const kept = units.filter(({ state }) => state === 'kept');
  for (const n of only ?? []) {
    const iteration = view.iterations.find((each) => each.n === n);
    const state = units.find(({ iterations }) => iterations.includes(n))?.state ?? iteration?.outcome;
    if (state === 'kept') continue;
    const found = iteration ? `iteration ${n} is ${state ?? 'not finished'}` : `the run has no iteration ${n}`;
    const choices = kept.flatMap(({ iterations }) => iterations).join(', ') || 'none';
    throw new UsageError(`--only: expected kept iterations, but ${found}. Kept: ${choices}.`);
  }
  return only ? kept.filter(({ iterations }) => iterations.some((n) => only.includes(n))) : kept;
}

async function build(job: Job, keys: Keys, request: LandRequest, scratch: Scratch): Promise<Partial<Landing>> {
  const { source, name, base, destination, records, leftOut } = job;
  const { root } = source;
  const { branch, current, grows, start, isPushed } = destination;
  const { steps, stuck } = await planSteps(job);
  if (stuck.length > 0) throw conflictRefusal(job, stuck);
  const treeAfter = async (): Promise<string> => steps.at(-1)?.tree ?? treeOf(root, start);
  if (request.withMemory) steps.push(...(await memorySteps(job, await treeAfter())));

  const earlier = grows?.commits ?? [];
  if (steps.length === 0 && grows && current === start) return { tip: start, commits: earlier };
  // A branch that holds work which has since been undone goes back to the base.
  const isStale = current !== null && records.at(-1)?.adds.some((key) => !keys.inBase.includes(key));
  if (steps.length === 0 && !grows && !isStale) return {};
  await refuseCheckedOut(root, branch);

  const { commits, checks } =
    steps.length > 0 ? await commitAndCheck(job, steps, request, scratch) : { commits: [], checks: [] };
  const tip = commits.at(-1)?.commit ?? start;
  const record: NewRecord = {
    ...{ ...keys, branch, tip, base: base.name, onto: base.commit, commits: [...earlier, ...commits] },
    rawTree: await treeAfter(),
    whole: leftOut.every(({ state }) => state === 'reverted') ? source.tip : null,
    squash: Boolean(request.squash),
    withMemory: Boolean(request.withMemory),
    verified: request.verify !== false,
    state: isPushed ? 'pushed' : 'local',
  };
  request.signal?.throwIfAborted();
  await refuseCheckedOut(root, branch);
  await writeRecord(root, name, records.at(-1), record, { from: current });
  return { tip: record.commits.length > 0 ? tip : null, commits: record.commits, added: commits.length, checks };
}

/** The scratch worktree is made only if a hook or a check will run in it. */
async function commitAndCheck(
  job: Job,
  steps: Step[],
  request: LandRequest,
  scratch: Scratch,
): Promise<Pick<Landing, 'commits' | 'checks'>> {
  const { source, destination } = job;
  const { root } = source;
  const settings = await readUserSettings(scratch);
  const inside = insideWorktree(settings.hooksPath);
  const verifies = request.verify !== false;
  const checks = verifies ? checksFor(job) : [];
  const runsHooks = verifies && (inside !== null || hasHooks(hookFolder(root, root, settings.hooksPath)));
  if (runsHooks || checks.length > 0) {
    request.onProgress?.('Preparing a scratch worktree');
    // At the last tree, so that `worktree.setup` installs what the run has added.
    await openScratch(scratch, destination.start, steps.at(-1)?.tree);
    await provideIgnoredFiles(scratch, source, inside);
  }
  const hooks = runsHooks ? hookFolder(root, inside ? scratch.dir : root, settings.hooksPath) : null;
  const commits = await commitSteps({ job, request, scratch, settings, hooks }, steps);
  const tip = commits.at(-1)?.commit ?? destination.start;
  return { commits, checks: await runChecks(scratch, job, { tip, checks, onProgress: request.onProgress }) };
}

/** Moving a branch under a checkout would show the difference there as uncommitted changes. */
async function refuseCheckedOut(root: string, branch: string): Promise<void> {
  const holder = (await listWorktrees(root)).find((each) => each.branch === branch && statOf(each.path, '.git'));
  if (!holder) return;
  const leave = commandLine('git', '-C', holder.path, 'switch', '--detach');
  throw new Refused('busy', `${branch} is checked out in ${holder.path}. Leave it, and land again: ${leave}`);
}
