import { staysInTree } from '../../loop/iteration-outcome.ts';
import { commandLine } from '../../shell.ts';
import { heldIterations, iterationOf } from '../select.ts';
import type { IterationView, RunView, UndoView } from '../view.ts';
import type { Need } from './needs.ts';
import { iterationWord } from './progress.ts';

/** Oldest first. */
export function waitingUndos({ undos }: RunView): UndoView[] {
  return undos.filter(({ after }) => after === null);
}

/** The undo that took out iteration `n`'s work. */
export function undoOf({ undos }: RunView, n: number): UndoView | undefined {
  return undos.find(({ iterations }) => iterations.includes(n));
}

/** What undoing `n` takes out, oldest first. Work that a critic sent back and its fixes are one change. */
export function changeWith(view: RunView, n: number): IterationView[] {
  const keeper = view.iterations.find(
    (each) => each.ruled?.action === 'keep' && [...each.ruled.alongWith, each.n].includes(n),
  );
  const together = keeper
    ? view.iterations.filter((each) => each === keeper || keeper.ruled?.alongWith.includes(each.n))
    : heldIterations(view);
  const first = together.findIndex(({ ruled }) => ruled?.verdict === 'revise');
  const revised = first < 0 ? [] : together.slice(first);
  const members = revised.some((each) => each.n === n) ? revised : view.iterations.filter((each) => each.n === n);
  return members.filter(({ work, outcome }) => work && staysInTree(outcome));
}

/** Why the journal alone rules out undoing `n`, or `null`. */
export function whyNotUndoable(view: RunView, n: number): string | null {
  const word = iterationWord(view);
  const named = `${word.replace(/^./, (letter) => letter.toUpperCase())} ${n}`;
  const iteration = iterationOf(view, n);
  if (view.branch === null) return `"${view.run}" makes no commits, so no ${word} can be undone.`;
  if (!iteration) {
    const last = view.iterations.at(-1)?.n;
    return `"${view.run}" has no ${word} ${n}. ${last ? `Its latest is ${last}.` : 'It has none yet.'}`;
  }
  if (iteration.endedAt === null) return `${named} has not ended, so it cannot be undone yet.`;
  const undo = undoOf(view, n);
  if (undo) return `${named} is already undone.${undo.restore ? ` To restore it: ${undo.restore}` : ''}`;
  if (iteration.outcome === 'reverted')
    return `${named} was already reverted${iteration.revertedByUser ? ' by hand' : ''}, so there is nothing to undo.`;
  if (iteration.merge)
    return `${named} merged ${iteration.merge.name}, and undoing it would drop that branch's changes. Ask for another resolution with "ouroboros steer".`;
  return changeWith(view, n).length === 0 ? `${named} changed nothing, so there is nothing to undo.` : null;
}

/** The latest request for each iteration, if it was accepted in this launch and could not be carried out. */
export function undoNeeds(view: RunView): Need[] {
  const latest = [...new Map(view.undos.map((undo) => [undo.n, undo])).values()];
  return latest
    .filter(({ n, at, problem }) => problem && at >= view.launchedAt && whyNotUndoable(view, n) === null)
    .map(({ n, problem }) => ({
      kind: 'undo_refused',
      text: `${problem} Then:`,
      command: commandLine('ouroboros', 'undo', String(n), '--run', view.run),
    }));
}
