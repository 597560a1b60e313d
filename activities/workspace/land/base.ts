import { UsageError } from '../../../core/errors.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { fields, tryGit } from '../git/command.ts';
import { branchRef, descends, readReflog, resolveCommit } from '../git/refs.ts';

/** The branch that a run began from, which its work is meant for. */
export interface BaseBranch {
  name: string;
  /** Its tip, or that of its upstream when the local branch is only behind it. Nothing is fetched. */
  commit: string;
  /** The full name of the ref that `commit` was read from. */
  ref: string;
}

type RunOrigin = Pick<RunView, 'branch' | 'base' | 'baseBranch' | 'firstLaunchedAt'>;

/** The run's base in this repository. `null` when it is gone, or was never stored and cannot be inferred. */
export async function findBase(root: string, run: RunOrigin): Promise<BaseBranch | null> {
  const name = run.baseBranch ?? (await inferBaseName(root, run));
  return name ? readBase(root, name) : null;
}

export async function requireBase(root: string, name: string): Promise<BaseBranch> {
  const base = await readBase(root, name);
  if (base) return base;
  throw new UsageError(`The branch ${name}, which the run starts from, is gone from ${root}.`);
}

/** A clone may have the branch only as `origin/NAME`. */
export async function readBase(root: string, name: string): Promise<BaseBranch | null> {
  const ref = branchRef(name);
  const local = await resolveCommit(root, ref);
  const upstream = local
    ? await tryGit(root, ['rev-parse', '--symbolic-full-name', `${name}@{upstream}`])
    : `refs/remotes/origin/${name}`;
  const remote = upstream?.startsWith('refs/remotes/') ? await resolveCommit(root, upstream) : null;
  if (upstream && remote && remote !== local && (!local || (await descends(root, remote, local))))
    return { name, commit: remote, ref: upstream };
  return local ? { name, commit: local, ref } : null;
}

/**
 * For a run that stored no name: of the user's branches that hold the run's first commit, the one that stood there
 * at the launch. Among several, only `main` or `master` is a safe guess.
 */
export async function inferBaseName(
  root: string,
  { branch, base, firstLaunchedAt }: Omit<RunOrigin, 'baseBranch'>,
): Promise<string | null> {
  if (!base) return null;
  const listing = ['for-each-ref', '--format=%(refname:lstrip=2)', `--contains=${base}`, 'refs/heads'];
  const holding = fields(await tryGit(root, listing), '\n').filter((name) => name !== branch && !isLoopBranch(name));
  if (holding.length <= 1) return holding[0] ?? null;
  const stoodThere: string[] = [];
  for (const name of holding) {
    const log = await readReflog(root, branchRef(name));
    if (log.find(({ at }) => at <= firstLaunchedAt)?.commit === base) stoodThere.push(name);
  }
  if (stoodThere.length === 1) return stoodThere[0] ?? null;
  return (stoodThere.length > 0 ? stoodThere : holding).find((name) => name === 'main' || name === 'master') ?? null;
}

/** Whether the name is of a kind that the loop gives: `ouroboros/NAME`, `ouroboros-land/NAME` and so on. */
export function isLoopBranch(name: string): boolean {
  return /^ouroboros(-(land|journal|late|task))?\//.test(name);
}
