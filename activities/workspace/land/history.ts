// Reads the run's branch as a list of changes: whose each is, and whether it stands.

import type { IterationView } from '../../../core/journal/view.ts';
import { git } from '../git/command.ts';
import { isOwn } from '../git/paths.ts';
import { resolveCommit } from '../git/refs.ts';
import type { Span } from '../transaction/ledger-schema.ts';
import type { RunSource } from './source.ts';

export interface RunCommit {
  id: string;
  /** Its place on the branch, from 0. */
  at: number;
  parents: string[];
  author: { name: string; email: string; date: string };
  message: string;
  /** The loop's trailers. All are empty on a commit of the user's or of the actor's own. */
  launch: string;
  iteration: number;
  step: string;
  /** The product files that differ from its first parent. */
  files: string[];
  changesOwnFiles: boolean;
}

/** What becomes one commit: an iteration with those that were held for it, or one commit of the user's. */
export interface Unit {
  /** The same from one landing to the next. */
  key: string;
  /** Empty for the user's commit. */
  iterations: number[];
  state: 'kept' | 'held' | 'reverted';
  commits: RunCommit[];
  /** The place of its last commit. */
  end: number;
  /** The place of the commit that took it out again. */
  revertedAt: number | null;
}

/** Their effect is that of leaving out the work that they reverse. */
const REVERSING_STEPS = ['revert', 'undo'];
const WORK_STEPS = ['work', 'partial'];
/** The step of the merge with which a launch takes in a base that has all of the run's work. */
export const LANDED_STEP = 'landed';

/** The changes on the run's branch that `onto` does not descend from, in the order in which they were finished. */
export async function readUnits(source: RunSource, onto: string): Promise<Unit[]> {
  const commits = await readCommits(source, onto);
  const owners = findOwners(source, commits);
  const units = new Map<string, Unit>();
  for (const commit of commits) {
    const isEmpty = commit.files.length === 0 && commit.parents.length < 2;
    if (isEmpty || [...REVERSING_STEPS, LANDED_STEP].includes(commit.step)) continue;
    const owner = owners.get(commit.id);
    const iteration = owner && lastOfChange(source, owner);
    const { key, state } = iteration
      ? { key: `${iteration.launch}/${iteration.n}`, state: stateOf(iteration) }
      : withoutJournal(commit, commits);
    const unit = units.get(key) ?? { key, iterations: [], state, commits: [], end: 0, revertedAt: null };
    if (owner && !unit.iterations.includes(owner.n)) unit.iterations.push(owner.n);
    unit.commits.push(commit);
    unit.end = commit.at;
    units.set(key, unit);
  }
  const ordered = [...units.values()].sort((one, other) => one.end - other.end);
  for (const unit of ordered) findRevert(unit, commits);
  return ordered;
}

/** Held work is part of the change that it was kept with, unless the user has since reverted only one of them. */
function lastOfChange({ view }: RunSource, iteration: IterationView): IterationView {
  const keeper = view.iterations.find(({ ruled }) => ruled?.action === 'keep' && ruled.alongWith.includes(iteration.n));
  const isOne = keeper?.work && keeper.outcome === iteration.outcome;
  return isOne ? keeper : iteration;
}

/** The user's commit, or work that the view has forgotten: a finished loop's, or that of a run which this one builds on. */
function withoutJournal({ id, launch, iteration, step }: RunCommit, commits: RunCommit[]): Pick<Unit, 'key' | 'state'> {
  if (!WORK_STEPS.includes(step)) return { key: id, state: 'kept' };
  const isReverted = commits.some(
    (other) => other.step === 'revert' && other.launch === launch && other.iteration === iteration,
  );
  return { key: `${launch}/${iteration}`, state: isReverted ? 'reverted' : 'kept' };
}

function stateOf({ outcome }: IterationView): Unit['state'] {
  if (outcome === 'reverted') return 'reverted';
  return outcome === null || outcome === 'held' ? 'held' : 'kept';
}

/** A `git revert` on a stopped run is in no journal yet, so its message counts too. */
function findRevert(unit: Unit, commits: RunCommit[]): void {
  const later = commits.slice(unit.end + 1);
  const revertOf = ({ id }: RunCommit): RunCommit | undefined =>
    later.find(({ message }) => message.includes(`This reverts commit ${id}`));
  const isRevertedByHand = unit.commits.every((commit) => {
    const revert = revertOf(commit);
    return revert && !revertOf(revert);
  });
  if (unit.iterations.length > 0 && isRevertedByHand) unit.state = 'reverted';
  if (unit.state !== 'reverted') return;
  const files = new Set(filesOf(unit));
  const revert = later.find(
    ({ step, files: its }) => !WORK_STEPS.includes(step) && its.some((file) => files.has(file)),
  );
  unit.revertedAt = revert?.at ?? unit.end;
}

export function filesOf({ commits }: Unit): string[] {
  return [...new Set(commits.flatMap(({ files }) => files))];
}

/** Trailers survive a rebase by the user. The actor's own commits have none, and are known by their place. */
function findOwners({ view, spansOf }: RunSource, commits: RunCommit[]): Map<string, IterationView> {
  const byId = new Map(commits.map((commit) => [commit.id, commit]));
  const owners = new Map<string, IterationView>();
  const within = ({ from, to }: Span): RunCommit[] => {
    const [first, last] = [byId.get(from)?.at ?? -1, byId.get(to)?.at ?? -1];
    return commits.slice(first + 1, last + 1);
  };
  for (const iteration of view.iterations) {
    const { n, work, launch, outcome } = iteration;
    const listed = spansOf(n);
    const isListed = listed && (work ? listed.at(-1)?.to === work.commit : outcome !== 'kept');
    const spans = isListed ? listed : work ? [{ from: work.from, to: work.commit }] : [];
    const marked = commits.filter(
      (commit) => commit.launch === launch && commit.iteration === n && WORK_STEPS.includes(commit.step),
    );
    // The merge whose conflicts it resolved. A clean merge is no iteration's.
    const merged = commits.filter(({ step, parents }) => step === 'merge' && parents[1] === iteration.merge?.commit);
    if (outcome !== 'reverted') marked.push(...merged);
    for (const { id, step } of [...spans.flatMap(within), ...marked]) if (step !== 'person') owners.set(id, iteration);
  }
  return owners;
}

const FIELDS = [...['%H', '%P', '%an', '%ae', '%aI'], ...['Launch', 'Iteration', 'Step'].map(trailerFormat), '%B'];

async function readCommits({ root, tip, view, charterPath }: RunSource, onto: string): Promise<RunCommit[]> {
  const start = view.base && (await resolveCommit(root, view.base));
  const range = ['--first-parent', '--reverse', tip, `^${onto}`, ...(start ? [`^${start}`] : [])];
  const log = await git(root, ['log', '-z', '--no-notes', `--format=${FIELDS.join('%x00')}`, ...range, '--']);
  const parts = log.split('\0');
  const commits: RunCommit[] = [];
  for (let at = 0; at + FIELDS.length <= parts.length; at += FIELDS.length) {
    const [id = '', parents = '', name = '', email = '', date = '', launch = '', n, step = '', message = ''] =
      parts.slice(at, at + FIELDS.length);
    commits.push({
      ...{ id, at: commits.length, parents: parents.split(' '), author: { name, email, date }, message },
      ...{ launch, iteration: Number(n), step, files: [], changesOwnFiles: false },
    });
  }
  await addFiles(root, commits, charterPath);
  return commits;
}

/** One `diff-tree` for all of them. It prints each commit's id, and then a header and a path for each file. */
async function addFiles(root: string, commits: RunCommit[], charterPath: string): Promise<void> {
  const input = commits.map(({ id, parents }) => `${`${id} ${parents[0]}`.trim()}\n`).join('');
  const flags = ['--stdin', '--root', '-r', '-z', '--no-renames', '--ignore-submodules=none'];
  const parts = (await git(root, ['diff-tree', ...flags], { input })).split('\0');
  const byId = new Map(commits.map((commit) => [commit.id, commit]));
  let commit: RunCommit | undefined;
  for (let at = 0; at < parts.length; at++) {
    const part = parts[at] ?? '';
    const path = part.startsWith(':') ? (parts[++at] ?? '') : null;
    if (path === null) commit = byId.get(part);
    else if (commit && isOwn(path, charterPath)) commit.changesOwnFiles = true;
    else commit?.files.push(path);
  }
}

/** The placeholder of `git log --format` for one of the loop's trailers. */
export function trailerFormat(key: string): string {
  return `%(trailers:key=Ouroboros-${key},valueonly,separator=%x20)`;
}
