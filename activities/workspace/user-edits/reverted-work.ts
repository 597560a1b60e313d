import { applyChange } from '../git/apply-change.ts';
import type { Checkout } from '../git/checkout.ts';
import { git } from '../git/command.ts';
import { covering } from '../git/paths.ts';
import { descends, resolveCommit } from '../git/refs.ts';
import { diffTrees, pathsOf, treeOf } from '../git/trees.ts';
import { loadLedger } from '../transaction/ledger.ts';

/** An iteration's change: the commits after `from`, up to `commit`. */
interface Work {
  n: number;
  from: string;
  commit: string;
  files: string[];
}

/**
 * The iterations, of those given oldest first, whose change the user has taken out since iteration `since` began: by
 * `git revert`, a reset or an edit. A change that a later iteration took out is not among them.
 */
export async function findRevertedWork(checkout: Checkout, works: Work[], since: number): Promise<number[]> {
  const { dir } = checkout;
  const { head, base } = await loadLedger(checkout);
  const earlier = works.findLast(({ n }) => n < since)?.commit;
  const start = (earlier && (await resolveCommit(dir, earlier))) || base;
  const isTouched = covering(pathsOf(await diffTrees(dir, start, head)));
  const messages = await git(dir, ['log', '--format=%b', '--grep=^This reverts commit', `${start}..${head}`]);

  const reverted: number[] = [];
  for (const work of works) {
    const isNamed = messages.includes(`This reverts commit ${work.commit}`);
    if (!(isNamed || work.n >= since || work.files.some(isTouched))) continue;
    // Work from before the branch was merged or deleted is no longer the run's.
    if (!(await resolveCommit(dir, work.commit)) || !(await belongsToRun(dir, work, { head, base }))) continue;
    // A revert whose conflicts were resolved by hand is known only by its message.
    const state = await stateIn(dir, head, work);
    if (!(state === 'absent' || (state === 'unknown' && isNamed))) continue;
    if (!(await wasUndoneByActor(dir, work, works))) reverted.push(work.n);
  }
  return reverted;
}

/** Merging the base in moves `base` past the start of work that the base does not have. */
async function belongsToRun(
  dir: string,
  { from, commit }: Work,
  { head, base }: Record<'head' | 'base', string>,
): Promise<boolean> {
  if (await descends(dir, from, base)) return true;
  return (await descends(dir, head, commit)) && !(await descends(dir, base, commit));
}

async function wasUndoneByActor(dir: string, work: Work, works: Work[]): Promise<boolean> {
  const overlaps = covering(work.files);
  for (const later of works.filter(({ n, files }) => n > work.n && files.some(overlaps))) {
    const [before, after] = await Promise.all([stateIn(dir, later.from, work), stateIn(dir, later.commit, work)]);
    if (before !== 'absent' && after === 'absent') return true;
  }
  return false;
}

/** A change is absent when reverting it would change nothing. */
async function stateIn(dir: string, commit: string, work: Work): Promise<'present' | 'absent' | 'unknown'> {
  const tree = await treeOf(dir, commit);
  const without = await applyChange(dir, tree, work.commit, work.from);
  if (without === null) return 'unknown';
  return without === tree ? 'absent' : 'present';
}
