// Joins a pull request to `land`.

import { UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { readStats } from '../workspace/diff/patch.ts';
import { fields, git, tryGit } from '../workspace/git/command.ts';
import { descends, resolveCommit } from '../workspace/git/refs.ts';
import { findBase } from '../workspace/land/base.ts';
import { landingBranch } from '../workspace/land/destination.ts';
import { land } from '../workspace/land/land.ts';
import type { Landing, LandRequest } from '../workspace/land/landing.ts';
import { markLanding, readRecords } from '../workspace/land/records.ts';
import { launchOf, sourceOf } from '../workspace/land/source.ts';
import type { Contents } from './body.ts';
import type { Pull } from './github/pulls.ts';
import { ForgeError } from './problem.ts';
import type { Destination } from './remote.ts';
import { landingNameOf, type PullRequestRun } from './session.ts';
import { fetchBranches, fetchPull, pushBranch, remoteTip, trackingRef } from './transport.ts';

export interface LandOptions
  extends Pick<LandRequest, 'onto' | 'only' | 'squash' | 'withMemory' | 'verify' | 'onProgress'> {
  /** Told of the landing before anything is pushed, also when it was refused. */
  onLanded?: (landing: Landing) => void;
}

/** The branch that the work is meant for. `--onto origin/NAME` means NAME. */
export async function baseOf({ root, view }: PullRequestRun, onto: string | undefined): Promise<string> {
  if (onto === undefined) {
    const base = await findBase(root, view);
    if (base) return base.name;
    throw new ForgeError(
      'blocked',
      `The branch that "${view.run}" began from is gone, or not known. Name one with --onto.`,
    );
  }
  const ref = await tryGit(root, [
    'rev-parse',
    '--verify',
    '--quiet',
    '--symbolic-full-name',
    '--end-of-options',
    onto,
  ]);
  const name = /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(ref ?? '')?.[1];
  if (name) return name;
  throw new UsageError(`--onto: a pull request needs a branch, found "${oneLine(onto, 100)}".`);
}

/** The landing branch that may have an open pull request. */
export async function openBranch(run: PullRequestRun): Promise<string | null> {
  const last = (await readRecords(run.root, landingNameOf(run))).at(-1);
  return last && last.state !== 'merged' && last.state !== 'closed' ? last.branch : null;
}

/** Lands on what the remote has now, and pushes. `null` when the base lacks nothing. */
export async function landAndPush(
  run: PullRequestRun,
  destination: Destination,
  { onLanded, onProgress, ...options }: LandOptions,
): Promise<{ branch: string; head: string } | null> {
  const { view, landingEnv: env = run.env, attended, signal } = run;
  const { baseRemote, pushRemote } = destination;
  onProgress?.(`Fetching from ${baseRemote}`);
  await fetchBase(run, destination);
  await fetchBranches(run, pushRemote, `${landingBranch(view.run)}*`);

  const onto = options.onto ?? (await remoteBase(run, destination));
  const landing = await land({ ...options, run: run.source, onto, env, signal, onProgress, unattended: !attended });
  onLanded?.(landing);
  const { branch, tip, refusal } = landing;
  if (refusal) {
    const output = refusal.output && ` It said: ${refusal.output.slice(-250)}`;
    throw new ForgeError(refusal.kind === 'busy' ? 'down' : 'blocked', `Nothing was landed. ${refusal.text}${output}`);
  }
  await pushLanding(run, destination, landing, onProgress);
  return tip ? { branch, head: tip } : null;
}

export async function fetchBase(run: PullRequestRun, destination: Destination): Promise<void> {
  const { baseRemote, base } = destination;
  await fetchBranches(run, baseRemote, base).catch(async (error: unknown) => {
    if (error instanceof ForgeError && error.kind === 'down') throw error;
    throw (await remoteTip(run, baseRemote, base)) ? error : new ForgeError('blocked', baseMissing(destination));
  });
}

export async function pushLanding(
  run: PullRequestRun,
  { pushRemote }: Destination,
  { branch, tip }: Landing,
  onProgress?: LandOptions['onProgress'],
): Promise<void> {
  const { root, landingEnv: env = run.env } = run;
  const name = landingNameOf(run);
  if (!tip) return;
  if ((await resolveCommit(root, trackingRef(pushRemote, branch))) !== tip) {
    onProgress?.(`Pushing ${branch} to ${pushRemote}`);
    const source = 'runId' in run.source ? await sourceOf(run.source) : run.source;
    await pushBranch(run, { source, name, env, launch: launchOf(run.source) }, pushRemote, branch);
  }
  await markLanding(root, name, branch, 'pushed');
}

export function baseMissing({ baseRemote, base }: Destination): string {
  return `${baseRemote} has no branch ${base} for a pull request to go into. Push it: "git push -u ${baseRemote} ${base}".`;
}

/**
 * The remote's copy of the base, so that commits which the user has not pushed stay private. It is `undefined`, which
 * leaves the choice to `land`, where that comes to the same or the run is built on such commits.
 */
async function remoteBase(
  { root, view }: PullRequestRun,
  { baseRemote, base }: Destination,
): Promise<string | undefined> {
  const [remote, usual] = await Promise.all([resolveCommit(root, trackingRef(baseRemote, base)), findBase(root, view)]);
  if (!remote || remote === usual?.commit) return undefined;
  const isUsual = usual?.name === base;
  const isUsable = !isUsual || (await descends(root, remote, view.base ?? remote)) || (await hasMerged(root, view.run));
  return isUsable ? `${baseRemote}/${base}` : undefined;
}

async function hasMerged(root: string, run: string): Promise<boolean> {
  return (await readRecords(root, run)).some(({ state }) => state === 'merged');
}

/** Which of the landings a pull request that has ended holds: all, some, or none, as when an older run had this name. */
export async function shareOf(
  run: PullRequestRun,
  { baseRemote }: Destination,
  pull: Pull,
): Promise<'all' | 'some' | 'none'> {
  const { root } = run;
  if (!(await resolveCommit(root, pull.head))) {
    await fetchPull(run, baseRemote, pull.number).catch((error: unknown) => {
      if (!(error instanceof ForgeError) || error.kind === 'down') throw error;
    });
  }
  const records = (await readRecords(root, landingNameOf(run))).reverse();
  for (const [at, { tip, branch }] of records.entries())
    if (branch === records[0]?.branch && (await descends(root, pull.head, tip))) return at === 0 ? 'all' : 'some';
  return 'none';
}

export async function contentsOf(run: PullRequestRun): Promise<Contents> {
  const { root } = run;
  const records = await readRecords(root, landingNameOf(run));
  const last = records.at(-1);
  if (!last) return { commits: new Map(), earlier: new Set(), git: null };
  const changes = await readStats(root, last.onto, last.tip, [':/', ':(top,exclude).ouroboros']);
  const files = changes.sort((a, b) => b.insertions + b.deletions - a.insertions - a.deletions);
  const count = fields(await git(root, ['rev-list', `${last.onto}..${last.tip}`]), '\n').length;
  const merged = records.flatMap(({ state, commits }) => (state === 'merged' ? commits : []));
  return {
    commits: new Map(last.commits.flatMap(({ iterations, commit }) => iterations.map((n) => [n, commit] as const))),
    earlier: new Set(merged.flatMap(({ iterations }) => iterations)),
    git: { commits: count, files, target: null, merged: false },
  };
}
