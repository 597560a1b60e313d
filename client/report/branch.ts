import { isSquashedInto } from '../../activities/workspace/branch/squashed.ts';
import { readChangedFiles } from '../../activities/workspace/diff/changed-files.ts';
import { fields, tryGit } from '../../activities/workspace/git/command.ts';
import { branchRef } from '../../activities/workspace/git/refs.ts';
import { isLoopBranch } from '../../activities/workspace/land/base.ts';
import type { RunView } from '../../core/journal/view.ts';
import type { BranchFacts } from '../../core/report/sources.ts';

/** A pathspec for everything but the run's own charter, config and memory. */
export const PRODUCT_ONLY = ':(top,exclude).ouroboros';

/** `null` when the run has no branch, or the branch or its repository is gone. */
export async function readBranch(
  root: string,
  { run, branch, base, baseBranch }: RunView,
): Promise<BranchFacts | null> {
  if (!branch || !base) return null;
  const tip = branchRef(branch);
  const ask = (...args: string[]): Promise<string | null> => tryGit(root, args).catch(() => null);
  const branches = async (...filter: string[]): Promise<string[]> =>
    fields(await ask('for-each-ref', '--format=%(refname:lstrip=2)', ...filter, 'refs/heads'), '\n').filter(
      (name) => name !== branch && !isLoopBranch(name),
    );
  const [commits, files, atBase, fromBase, holding] = await Promise.all([
    ask('rev-list', '--count', `${base}..${tip}`),
    readChangedFiles(root, { from: base, to: tip }, [':/', PRODUCT_ONLY]).catch(() => []),
    branches('--points-at', base),
    branches('--contains', base),
    branches('--contains', tip),
  ]);
  if (commits === null) return null;
  const target =
    likelyTarget(holding) ??
    fromBase.find((name) => name === baseBranch) ??
    likelyTarget(atBase) ??
    likelyTarget(fromBase);
  files.sort((a, b) => b.insertions + b.deletions - a.insertions - a.deletions);
  const merged =
    target !== null && (holding.includes(target) || (await isSquashedInto(root, run, branchRef(target), tip)));
  return { commits: Number(commits), files, target, merged };
}

function likelyTarget(names: string[]): string | null {
  return (names.length === 1 ? names[0] : names.find((name) => name === 'main' || name === 'master')) ?? null;
}
