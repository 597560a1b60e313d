// Works out the tree of each commit of a landing, before any hook. It touches no file and no ref.

import { covering, isOwn } from '../git/paths.ts';
import { descends } from '../git/refs.ts';
import { diffTrees, pathsOf, treeOf } from '../git/trees.ts';
import { type Destination, isOnLandingBranch } from './destination.ts';
import { filesOf, type RunCommit, type Unit } from './history.ts';
import { type Merged, mergeBase, mergeChange, takeFiles } from './merge-trees.ts';
import type { LandingRecord } from './records.ts';
import type { RunSource } from './source.ts';
import { readTaskRecords } from './task-landings.ts';

export interface Step {
  /** `adapt` is what a merge on the run's branch changed by hand. */
  kind: 'change' | 'revert' | 'merge' | 'adapt' | 'memory';
  units: Unit[];
  tree: string;
  /** A merge's second parent, and whether the run's resolution of a conflict is in it. */
  merges?: { commit: string; name: string; isResolved: boolean };
}

export interface Job {
  source: RunSource;
  /** The name of the landing branch and its records. */
  name: string;
  base: { name: string; commit: string };
  destination: Destination;
  records: LandingRecord[];
  units: Unit[];
  add: Unit[];
  remove: Unit[];
  /** The units that are on the run's branch, or once were, and must not be in the result. */
  leftOut: Unit[];
  /** Nothing has landed before, and nothing kept is left out. */
  isFirstAndFull: boolean;
}

/** A unit that conflicts, or with `null` the landing branch's own earlier commits. */
export interface Stuck {
  unit: Unit | null;
  files: string[];
}

interface Context extends Job {
  root: string;
  /** What someone else has changed on the landing branch. No resolution may overwrite it. */
  foreign: string[];
}

interface Draft extends Context {
  tree: string;
  steps: Step[];
  stuck: Stuck[];
  /** Files that already stand as the run had them at the place `through`. */
  settled: { files: string[]; through: number };
}

/** A commit of the run's branch whose tree may hold the resolution of a conflict. */
interface Point {
  id: string;
  at: number;
}

export async function planSteps(job: Job): Promise<{ steps: Step[]; stuck: Stuck[] }> {
  const { source, destination, add, remove } = job;
  const { root } = source;
  const { grows, start, remote } = destination;
  const draft: Draft = {
    ...{ ...job, root, steps: [], stuck: [], settled: { files: [], through: -1 } },
    tree: await treeOf(root, start),
    foreign: grows ? pathsOf(await diffTrees(root, grows.tip, remote ?? start)) : [],
  };
  if (remote) await mergeIn(draft, remote, `the remote's ${destination.branch}`);
  if (grows && !(await descends(root, start, job.base.commit))) await mergeIn(draft, job.base.commit, job.base.name);
  if (draft.stuck.length > 0) return draft;

  for (const unit of remove.toReversed()) await replay(draft, unit, 'revert');
  for (const unit of add) {
    await replay(draft, unit, 'change');
    if (hasMerge(unit)) await settle(draft, endOf(unit), unit);
  }
  await settle(draft, tipOf(draft), null);
  return draft;
}

/** The last tree of a first, full landing, without the cost of planning each commit. `null` for any other, or on a conflict. */
export async function wholeLanding(job: Job): Promise<string | null> {
  if (!job.isFirstAndFull) return null;
  const draft = { ...job, root: job.source.root, foreign: [] };
  const { tree, conflicts } = await mergedWithBase(draft, tipOf(job));
  return conflicts.length === 0 ? tree : null;
}

function hasMerge({ commits }: Unit): boolean {
  return commits.some(({ parents }) => parents.length > 1);
}

function endOf({ commits, end }: Unit): Point {
  return { id: commits.at(-1)?.id ?? '', at: end };
}

function tipOf({ source }: Job): Point {
  return { id: source.tip, at: Number.POSITIVE_INFINITY };
}

/** A file that conflicts is taken from the first place where the run's own version merges with the base. */
async function mergeIn(draft: Draft, commit: string, name: string): Promise<void> {
  const { root, destination, units, base } = draft;
  const fork = await mergeBase(root, destination.start, commit);
  const { tree, conflicts } = await mergeChange(root, draft.tree, fork, commit);
  const merges = { commit, name, isResolved: conflicts.length > 0 };
  if (conflicts.length === 0) return addStep(draft, { kind: 'merge', units: [], tree, merges });
  // The branch was built on another, which has since been squashed into the base. So the two parted where that one ended.
  const { grows } = destination;
  if (commit === base.commit && grows && grows.base !== base.name && isOnLandingBranch(grows)) {
    const moved = await mergeChange(root, draft.tree, grows.onto, commit);
    if (moved.conflicts.length === 0) return addStep(draft, { kind: 'merge', units: [], tree: moved.tree, merges });
  }
  const points = units.filter((unit) => unit.state === 'kept' && hasMerge(unit)).map(endOf);
  for (const point of commit === base.commit ? [...points, tipOf(draft)] : []) {
    const target = await mergedWithBase(draft, point);
    if (conflicts.some(covering(target.conflicts))) continue;
    draft.settled = { files: conflicts, through: point.at };
    const resolved = await takeFiles(root, tree, target.tree, covering(conflicts));
    return addStep(draft, { kind: 'merge', units: [], tree: resolved, merges });
  }
  draft.stuck.push({ unit: null, files: conflicts });
}

function addStep(draft: Draft, step: Step): void {
  if (step.tree !== draft.tree || step.merges) draft.steps.push(step);
  draft.tree = step.tree;
}

/** A unit that conflicts is put off whole, since a later merge may have resolved the conflict. */
async function replay(draft: Draft, unit: Unit, kind: 'change' | 'revert'): Promise<void> {
  const { root, settled } = draft;
  const isSettled = covering(
    (kind === 'revert' ? (unit.revertedAt ?? 0) : unit.end) <= settled.through ? settled.files : [],
  );
  const attempt = async (from: string): Promise<Merged> => {
    const { tree, conflicts } = await applyUnit(draft, from, unit, kind === 'revert');
    const kept = filesOf(unit).some(isSettled) ? await takeFiles(root, tree, from, isSettled) : tree;
    return { tree: kept, conflicts: conflicts.filter((path) => !isSettled(path)) };
  };
  let result = await attempt(draft.tree);
  if (result.conflicts.length > 0) {
    const raw = await withoutFormatting(draft, result.conflicts);
    const second = raw === draft.tree ? result : await attempt(raw);
    if (second.conflicts.length === 0) result = second.tree === raw ? { ...second, tree: draft.tree } : second;
  }
  if (result.conflicts.length > 0) draft.stuck.push({ unit, files: result.conflicts });
  else addStep(draft, { kind, units: [unit], tree: result.tree });
}

/** The run never saw what a hook made of these files in an earlier landing, so its later work fits only the original. */
async function withoutFormatting({ root, source, units, records, tree }: Draft, files: string[]): Promise<string> {
  const keys = units.flatMap((unit) => (filesOf(unit).some(covering(files)) ? unit.key : []));
  const ofTasks = source.view.backlog ? await readTaskRecords(root, source.view.run, keys) : [];
  const others = ofTasks.flat().filter(({ id }) => !records.some((own) => own.id === id));
  let raw = tree;
  for (const { tip, rawTree } of [...others, ...records].toReversed()) {
    const formatted = await treeOf(root, tip);
    const original = await takeFiles(root, formatted, rawTree, covering(files));
    if (original !== formatted) raw = (await mergeChange(root, raw, tip, original)).tree;
  }
  return raw;
}

async function applyUnit(draft: Context, onto: string, unit: Unit, reverse: boolean): Promise<Merged> {
  const result: Merged = { tree: onto, conflicts: [] };
  for (const commit of reverse ? unit.commits.toReversed() : unit.commits) {
    const { before, after } = await ownChange(draft, commit);
    const [from, to] = reverse ? [after, before] : [before, after];
    const { tree, conflicts } = await mergeChange(draft.root, result.tree, from, to);
    result.tree = tree;
    result.conflicts = [...new Set([...result.conflicts, ...conflicts])];
  }
  return result;
}

/** A commit's change to the product. Of a merge of the base, that is only what was changed beside its conflicts. */
async function ownChange(
  { root, source, base }: Context,
  commit: RunCommit,
): Promise<{ before: string; after: string }> {
  const [first = '', second] = commit.parents;
  const isProduct = (path: string): boolean => !isOwn(path, source.charterPath);
  if (second && (await descends(root, base.commit, second))) {
    const { tree, conflicts } = await mergeChange(root, first, await mergeBase(root, first, second), second);
    const isEdit = (path: string): boolean => isProduct(path) && !conflicts.includes(path);
    return { before: tree, after: await takeFiles(root, tree, commit.id, isEdit) };
  }
  return {
    before: first,
    after: commit.changesOwnFiles ? await takeFiles(root, first, commit.id, isProduct) : commit.id,
  };
}

/** Lands all that was put off as one commit, if the run's tree at this point merges with the base. */
async function settle(draft: Draft, point: Point, merge: Unit | null): Promise<void> {
  const { root, stuck, steps, isFirstAndFull } = draft;
  if (stuck.length === 0 && !isFirstAndFull) return;
  const waiting = stuck.flatMap(({ unit }) => unit ?? []);
  const target = await mergedWithBase(draft, point);
  const isNeeded = covering([...waiting.flatMap(filesOf), ...stuck.flatMap(({ files }) => files)]);
  if (target.conflicts.some(isNeeded)) return;
  const isTaken = (path: string): boolean => (isFirstAndFull ? !target.conflicts.includes(path) : isNeeded(path));
  const tree = await takeFiles(root, draft.tree, target.tree, isTaken);
  draft.stuck = [];
  // The merge's own edits belong with its resolution.
  const last = steps.at(-1);
  const joins = merge && last?.units.includes(merge) && tree !== draft.tree;
  if (joins) steps.pop();
  const units = [...new Set([...waiting, ...(merge ? [merge] : [])])];
  const kind =
    waiting.length === 0 ? 'adapt' : waiting.every(({ state }) => state === 'reverted') ? 'revert' : 'change';
  addStep(draft, { kind, units, tree });
}

/** The product of the run at this point, less what is left out, merged with the base. */
async function mergedWithBase(draft: Context, point: Point): Promise<Merged> {
  const { root, source, base, leftOut, foreign } = draft;
  // A merge cannot be taken out, since the base would still count as merged. So the tree is read before one that no
  // critic has passed, and a kept resolution is used whether or not it was asked for.
  const open = leftOut
    .flatMap(({ state, commits }) => (state === 'held' ? commits : []))
    .find(({ parents, at }) => parents.length > 1 && at <= point.at);
  const { id, at } = open ? { id: open.parents[0] ?? '', at: open.at - 1 } : point;
  const conflicts = [...foreign];
  let tree = id;
  for (const unit of leftOut.toReversed()) {
    if (hasMerge(unit) || (unit.revertedAt !== null && unit.revertedAt <= at)) continue;
    const commits = unit.commits.filter((commit) => commit.at <= at);
    const without = await applyUnit(draft, tree, { ...unit, commits }, true);
    tree = without.tree;
    conflicts.push(...without.conflicts);
  }
  const fork = await mergeBase(root, id, base.commit);
  const product = await takeFiles(root, tree, fork, (path) => isOwn(path, source.charterPath));
  const merged = await mergeChange(root, await treeOf(root, base.commit), fork, product);
  return { tree: merged.tree, conflicts: [...conflicts, ...merged.conflicts] };
}
