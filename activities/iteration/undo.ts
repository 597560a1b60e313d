import { iterationWord } from '../../core/journal/facts/progress.ts';
import { changeWith, waitingUndos, whyNotUndoable } from '../../core/journal/facts/undos.ts';
import { currentIteration, iterationOf, lastEndedNumber } from '../../core/journal/select.ts';
import type { IterationView, RunView, UndoView } from '../../core/journal/view.ts';
import { oneLine } from '../../core/text.ts';
import { criteriaState } from '../memory/charter.ts';
import { recordUndo } from '../memory/undo.ts';
import { charterInForce } from '../store/charter.ts';
import { note, viewOf } from '../store/journal.ts';
import { type Launch, readLaunch } from '../store/launch.ts';
import { listPaths } from '../workspace/git/paths.ts';
import { exclusively } from '../workspace/locks.ts';
import {
  findUndoObstacle,
  type IterationWork,
  placeOfBranch,
  type Removal,
  type UndoObstacle,
  undoWork,
} from '../workspace/undo.ts';
import { Workspace } from '../workspace/workspace.ts';
import { metBy } from './user-reverts.ts';

export type UndoRequest = Pick<UndoView, 'id' | 'n' | 'reason'>;

/** Carries out the undos that wait in the journal, unless an iteration is in flight. Each is done or refused, once. */
export async function applyUndos(launch: Launch): Promise<void> {
  const view = viewOf(launch);
  if (waitingUndos(view).length === 0 || currentIteration(view)) return;
  if (!view.stopped) await new Workspace(launch).commitUserEdits(lastEndedNumber(view));
  for (const request of waitingUndos(view)) {
    const problem = await applyUndo(launch, request);
    if (problem) note(launch, { type: 'undone', id: request.id, iterations: [], criteria: [], restore: null, problem });
  }
}

/** A run that is paused or waits for a job is between iterations, and its owner is probably waiting to see the result. */
export async function applyUndosWhileIdle(launch: Launch): Promise<void> {
  const view = viewOf(launch);
  const isIdle = view.pause === 'paused' || view.waiting?.reason === 'job';
  if (!isIdle || waitingUndos(view).length === 0) return;
  await exclusively(launch.runId, () => applyUndos(Object.assign(launch, readLaunch(launch.runId))));
}

/** Undoes an iteration now, or returns why not. `accept` must journal a request that is not in the journal yet. */
export async function applyUndo(launch: Launch, request: UndoRequest, accept?: () => void): Promise<string | null> {
  const { id, n, reason } = request;
  const view = viewOf(launch);
  const refusal = whyNotUndoable(view, n);
  if (refusal) return refusal;
  const checkout = await placeOfBranch(new Workspace(launch).checkout, launch.origin);
  if (!checkout) return repositoryIsGone(launch);

  const change = changeWith(view, n);
  const iterations = change.map((each) => each.n);
  const subject = oneLine(`Undo ${iterationWord(view)} ${iterations.join(', ')}: ${change[0]?.did}`, 72);
  const record = launch.charterPath === null && !launch.backlog ? null : recorder(launch, request, change);
  const undo = { ...removalOf(view, change, []), id, iteration: n, subject, reason, record };
  const result = await undoWork(checkout, undo, accept);
  if (result.kind !== 'undone') return describe(view, n, result);
  note(launch, { type: 'undone', id, iterations, criteria: result.criteria, restore: result.restore, problem: null });
  return null;
}

/** Why a live run could not undo `n` after the undos that already wait, as its branch stands now. It only reads. */
export async function foreseeUndo(launch: Launch, n: number): Promise<string | null> {
  const view = viewOf(launch);
  const checkout = await placeOfBranch(new Workspace(launch).checkout, launch.origin);
  if (!checkout) return repositoryIsGone(launch);
  const first = waitingUndos(view).flatMap((undo) => changeWith(view, undo.n));
  const obstacle = await findUndoObstacle(checkout, removalOf(view, changeWith(view, n), first), worksOf(first));
  return obstacle && describe(view, n, obstacle);
}

function repositoryIsGone({ origin }: Launch): string {
  return `Nothing was undone, because the run's repository, ${origin}, is gone. Put it back.`;
}

function removalOf(view: RunView, change: IterationView[], gone: IterationView[]): Removal {
  const isLater = (each: IterationView): boolean =>
    each.n > (change[0]?.n ?? 0) && each.outcome !== 'reverted' && !each.merge && ![...change, ...gone].includes(each);
  return { works: worksOf(change), later: worksOf(view.iterations.filter(isLater)) };
}

function worksOf(iterations: IterationView[]): IterationWork[] {
  return iterations.flatMap(({ n, work }) => (work ? { n, from: work.from, commit: work.commit } : []));
}

/** Writes one record for each iteration, and says which criteria the memory then has open that were met. */
function recorder(
  launch: Launch,
  { id, reason }: UndoRequest,
  change: IterationView[],
): (root: string, commit: string) => { subject: string; criteria: string[] } {
  const view = viewOf(launch);
  const charter = launch.backlog ? null : charterInForce(launch);
  const undone = change.map(({ n }) => n);
  return (root, commit) => {
    const records = change.map((iteration) => {
      const ids = metBy(view, iteration, undone);
      return recordUndo(root, {
        ...{ at: Date.now(), branch: view.branch, commit, key: `${id}/${iteration.n}`, reason },
        iteration: iteration.n,
        record: iteration.record?.id ?? null,
        criteria: charter?.criteria.filter((criterion) => ids.includes(criterion.id)) ?? [],
      }).record;
    });
    const open = (charter ? criteriaState(root, charter) : []).flatMap((criterion) =>
      criterion.met ? [] : criterion.id,
    );
    return {
      subject: `Record ${records.join(', ')}: the owner undid iteration ${undone.join(', ')}`,
      criteria: view.criteria.flatMap((criterion) =>
        criterion.met && open.includes(criterion.id) ? criterion.id : [],
      ),
    };
  };
}

function describe(view: RunView, n: number, obstacle: UndoObstacle): string {
  const word = iterationWord(view);
  const opening = `${word.replace(/^./, (letter) => letter.toUpperCase())} ${n} was not undone, and nothing was changed.`;
  if (obstacle.kind === 'busy') return `${opening} ${obstacle.text}`;
  if (obstacle.kind === 'absent') return `${opening} Its change is no longer on ${view.branch}.`;
  const files = listPaths(obstacle.files);
  const steering = view.criteria.length > 0 ? ', or ask for its removal with "ouroboros steer"' : '';
  if (obstacle.iterations.length === 0)
    return `${opening} Your own edits, or a merge of the base, have since changed the same lines of ${files}. Revert those, or take the change out by hand${steering}.`;
  const named = obstacle.iterations.map(
    (later) => `${word} ${later} (${oneLine(iterationOf(view, later)?.did || 'in flight', 60)})`,
  );
  return `${opening} Later work conflicts with it in ${files}: ${named.join(', ')}. Undo that first, latest first${steering}.`;
}
