import { wasSquashed } from '../../activities/workspace/branch/start-point.ts';
import { readChangedFiles } from '../../activities/workspace/diff/changed-files.ts';
import { fields, git, tryGit } from '../../activities/workspace/git/command.ts';
import { branchRef } from '../../activities/workspace/git/refs.ts';
import { isLoopBranch } from '../../activities/workspace/land/base.ts';
import { isLandedIn } from '../../activities/workspace/land/landed-base.ts';
import { CONFIG_FILE } from '../../core/config/schema.ts';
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
  const merged = target !== null && (holding.includes(target) || (await isSquashedInto(root, run, target, tip)));
  return { commits: Number(commits), files, target, merged };
}

async function isSquashedInto(root: string, run: string, target: string, tip: string): Promise<boolean> {
  try {
    const head = await git(root, ['rev-parse', branchRef(target)]);
    if (await isLandedIn({ dir: root, run, charterPath: CONFIG_FILE }, tip, head)) return true;
    return await wasSquashed(root, head, await git(root, ['merge-base', head, tip]), tip);
  } catch {
    return false;
  }
}

function likelyTarget(names: string[]): string | null {
  return (names.length === 1 ? names[0] : names.find((name) => name === 'main' || name === 'master')) ?? null;
}
