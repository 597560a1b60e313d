// The usual way for the base to move is that an earlier landing of the same run is merged into it. Those commits are
// copies, so git alone would take the run's work and its landing for two changes to the same lines.

import { applyWhatFits } from '../git/apply-change.ts';
import { tryGit } from '../git/command.ts';
import { descends } from '../git/refs.ts';
import { diffTrees, pathsOf, treeOf } from '../git/trees.ts';
import { findLanded, type LandingRecord, readRecords } from '../land/records.ts';

/** The run's head, the base's tip, and their merge base. */
export type Ends = Record<'fork' | 'head' | 'tip', string>;

/** A pull request is merged at or near its last push. */
const SEARCHED_PER_BRANCH = 3;

/** The landings that have reached the base since the fork, oldest first. */
export async function landingsSince(dir: string, run: string, { fork, tip }: Ends): Promise<LandingRecord[]> {
  const records = [...new Map((await readRecords(dir, run)).map((record) => [record.tip, record])).values()];
  // That a forge has merged it does not show that this commit has it.
  const isIn = async (record: LandingRecord, commit: string): Promise<boolean> =>
    (await findLanded(dir, [{ ...record, state: 'local' }], commit)).hasLast;
  const found: LandingRecord[] = [];
  for (const branch of new Set(records.map((record) => record.branch).reverse())) {
    const latest = records.filter((record) => record.branch === branch).slice(-SEARCHED_PER_BRANCH);
    for (const record of latest.reverse()) {
      if (!(await isIn(record, tip))) continue;
      if (await isIn(record, fork)) return found;
      found.unshift(record);
      break;
    }
  }
  return found;
}

/** The fork's tree with the work of these landings as the run wrote it: what both sides have since built on. */
export async function forkWithLandings(dir: string, { fork, head }: Ends, landings: LandingRecord[]): Promise<string> {
  const forkTree = await treeOf(dir, fork);
  let tree = forkTree;
  for (const { whole, onto, rawTree } of landings) {
    const start = whole && (await descends(dir, head, whole)) && (await tryGit(dir, ['merge-base', whole, fork]));
    const applying = start ? applyWhatFits(dir, forkTree, start, whole) : applyWhatFits(dir, tree, onto, rawTree);
    tree = (await applying).tree;
  }
  return tree;
}

/** Of these files, those that the base has as the landings' hooks left them. `shared` is `forkWithLandings`. */
export async function changedOnlyByLandings(
  dir: string,
  { fork, tip, shared }: Ends & { shared: string },
  landings: LandingRecord[],
  paths: string[],
): Promise<string[]> {
  const starts = [fork, ...landings.map((landing) => landing.tip)];
  const ends = [...landings.map((landing) => landing.onto), tip];
  const gaps = await Promise.all(starts.map((start, at) => diffTrees(dir, start, ends[at] ?? tip)));
  // A reviewer may have committed on the landing branch itself.
  const onBranch = await diffTrees(dir, shared, landings.at(-1)?.rawTree ?? shared);
  const byOthers = new Set(pathsOf([...gaps.flat(), ...onBranch]));
  return paths.filter((path) => !byOthers.has(path));
}
