// The usual way for a backlog's base to move is that the pull requests of its tasks are merged, in any order.

import { applyWhatFits } from '../git/apply-change.ts';
import { fields, git, literal } from '../git/command.ts';
import { covering } from '../git/paths.ts';
import { descends, resolveCommit } from '../git/refs.ts';
import { diffTrees, pathsOf } from '../git/trees.ts';
import { trailerFormat } from '../land/history.ts';
import { takeFiles } from '../land/merge-trees.ts';
import type { LandingRecord } from '../land/records.ts';
import { landedByTasks, readTaskRecords } from '../land/task-landings.ts';
import type { Ends } from './earlier-landings.ts';

/**
 * `shared` is the tree `base` with what the tasks that were merged since the fork did to these files, as they wrote it.
 * `formatted` are those that a later task has changed, while the base has only what the hooks made of that.
 */
export async function withMergedTasks(
  { dir, run }: { dir: string; run: string },
  { fork, head, tip }: Ends,
  base: string,
  paths: string[],
): Promise<{ shared: string; formatted: string[] }> {
  const commits = await commitsTo(dir, paths, fork, head);
  const keys = commits.flatMap(({ key }) => key ?? []);
  const tasks = await readTaskRecords(dir, run, keys);
  if (tasks.length === 0) return { shared: base, formatted: [] };
  const pulled: LandingRecord[][] = [];
  for (const records of tasks) pulled.push((await isBehind(dir, tip, records)) ? records.map(asLocal) : records);
  const [inTip, inFork] = await Promise.all([landedByTasks(dir, pulled, tip), landedByTasks(dir, tasks, fork)]);

  let shared = base;
  const merged = new Set<LandingRecord>();
  const [arrived, unmerged]: [string[], string[]] = [[], []];
  for (const { commit, key } of commits) {
    const isInTip = key !== null && inTip.has(key);
    (isInTip ? arrived : unmerged).push(...pathsOf(await diffTrees(dir, `${commit}^`, commit)));
    if (!isInTip || inFork.has(key)) continue;
    const record = tasks.flat().findLast(({ adds }) => adds.includes(key));
    if (!record) continue;
    merged.add(record);
    const written = await applyWhatFits(dir, shared, `${commit}^`, commit);
    // The fork may have an earlier task as the hooks left it, and this task's landing was made on that.
    const landed = await applyWhatFits(dir, shared, record.onto, record.rawTree);
    const both = await takeFiles(dir, written.tree, landed.tree, covering(written.conflicts));
    shared = await takeFiles(dir, shared, both, covering(paths));
  }
  // Where the base has all that the backlog did to a file, its version stands.
  const settled = paths.filter((path) => arrived.includes(path) && !unmerged.includes(path));
  shared = await takeFiles(dir, shared, head, covering(settled));

  const changedSince = pathsOf(await diffTrees(dir, shared, head)).filter(covering(paths));
  const formatted = new Set<string>();
  for (const record of merged) {
    const others = pathsOf([
      ...(await diffTrees(dir, record.tip, tip)),
      ...(await diffTrees(dir, record.rawTree, shared)),
    ]);
    for (const path of changedSince) if (!others.includes(path)) formatted.add(path);
  }
  return { shared, formatted: [...formatted] };
}

/** The backlog's own commits to these files, oldest first. Only a task's work has a key. */
async function commitsTo(
  dir: string,
  paths: string[],
  fork: string,
  head: string,
): Promise<{ commit: string; key: string | null }[]> {
  const format = `--format=%H ${trailerFormat('Step')} ${trailerFormat('Launch')}/${trailerFormat('Iteration')}`;
  const log = ['log', '--first-parent', '--no-merges', '--reverse', format, head, `^${fork}`];
  return fields(await git(dir, [...log, '--', ...paths.map(literal)]), '\n').map((line) => {
    const [commit = '', step, key = ''] = line.split(' ');
    return { commit, key: step === 'work' ? key : null };
  });
}

/** A local base that has not been pulled lacks what the forge has merged, even if it has changed the same files. */
async function isBehind(dir: string, tip: string, records: LandingRecord[]): Promise<boolean> {
  const remote = await resolveCommit(dir, records.at(-1)?.base ?? tip);
  return !remote || !(await descends(dir, tip, remote));
}

function asLocal(record: LandingRecord): LandingRecord {
  return { ...record, state: 'local' };
}
