// Under `--pr` each task of a backlog is landed by itself, and has its own records. Whatever works on the backlog as a
// whole must know of them, or it would take a task and its merged pull request for two changes to the same lines.

import { fields, git } from '../git/command.ts';
import { descends, runRef } from '../git/refs.ts';
import { diffTrees, pathsOf } from '../git/trees.ts';
import { isOnLandingBranch } from './destination.ts';
import { findLanded, type LandingRecord, readRecords } from './records.ts';

/** Names a task's landing branch and records. It is not its run's name, under which `land` takes the task's own branch. */
export function landingName(run: string, id: string): string {
  return `${run}--${id}`;
}

/** The records of each task that has landed one of these units, in the order of the units. */
export async function readTaskRecords(root: string, run: string, keys: string[]): Promise<LandingRecord[][]> {
  if (keys.length === 0) return [];
  const pattern = runRef(landingName(run, '*'), 'landing');
  const listing = await git(root, ['for-each-ref', '--format=%(refname:lstrip=2) %(contents:body)', pattern]);
  const lines = fields(listing, '\n');
  const names = keys.flatMap((key) => lines.filter((line) => line.includes(`"${key}"`)));
  const tasks: LandingRecord[][] = [];
  for (const line of new Set(names)) tasks.push(await readRecords(root, line.slice(0, line.indexOf('/'))));
  return tasks;
}

/** The keys of the units that `commit` has through these tasks' landings. */
export async function landedByTasks(root: string, tasks: LandingRecord[][], commit: string): Promise<Set<string>> {
  const keys = new Set<string>();
  for (const records of tasks) {
    const last = records.at(-1);
    if (!last) continue;
    const state = (await isMergedInto(root, last, commit)) ? 'merged' : 'local';
    const { inBase } = await findLanded(root, records.with(-1, { ...last, state }), commit);
    for (const key of inBase) keys.add(key);
  }
  return keys;
}

/**
 * After a reviewer's edit and a squash, only the forge's word tells. It counts unless the merge was into another task's
 * branch, or `commit` has yet to get it.
 */
async function isMergedInto(root: string, record: LandingRecord, commit: string): Promise<boolean> {
  const { state, onto, tip } = record;
  if (state !== 'merged' || isOnLandingBranch(record) || !(await descends(root, commit, onto))) return false;
  const changed = new Set(pathsOf(await diffTrees(root, onto, commit)));
  return pathsOf(await diffTrees(root, onto, tip)).every((path) => changed.has(path));
}
