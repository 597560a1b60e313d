import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { applyUndo, applyUndos, foreseeUndo, type UndoRequest } from '../../activities/iteration/undo.ts';
import { noteControl } from '../../activities/launch/control.ts';
import { viewOf } from '../../activities/store/journal.ts';
import { type Launch, runPath } from '../../activities/store/launch.ts';
import { exclusively, lockLaunch } from '../../activities/workspace/locks.ts';
import { UsageError } from '../../core/errors.ts';
import { changeWith, waitingUndos, whyNotUndoable } from '../../core/journal/facts/undos.ts';
import { currentIteration, iterationOf } from '../../core/journal/select.ts';
import type { RunView, UndoView } from '../../core/journal/view.ts';
import { MAX_UNDO_REASON } from '../../core/run/control.ts';
import { commandLine } from '../../core/shell.ts';
import { refuseSecrets, sendControl } from './control.ts';
import type { FoundRun } from './find.ts';
import { howToGoOn } from './guard.ts';

/** A live run that is between iterations takes an undo at once. */
const APPLIED_WITHIN_MS = 10_000;
const POLL_MS = 50;

/**
 * Undoes iteration `n`, and needs no terminal. Returns the undo once it is made, or `null` if a live run has yet to
 * make it. Throws a `UsageError` when there is nothing to undo, and an `Error` when something is in the way.
 */
export async function undoIteration(run: FoundRun, n: number, reason: string): Promise<UndoView | null> {
  if (reason.length > MAX_UNDO_REASON)
    throw new UsageError(
      `A reason is at most ${MAX_UNDO_REASON} characters, and this is ${reason.length}. Say the rest with "ouroboros steer".`,
    );
  refuseSecrets(run, reason);
  const { view } = await run.read();
  // A snapshot from another machine has only the latest iterations, and its host judges the rest.
  const refusal = n > view.omitted && whyNotUndoable(view, n);
  if (refusal) throw new UsageError(refusal);

  const earlier = waitingUndos(view).find(
    (undo) => undo.n === n || changeWith(view, undo.n).some((each) => each.n === n),
  );
  const request = earlier ?? { id: randomUUID(), n, reason };
  if (view.stopped) await undoStopped(ownLaunch(run, view, n), request);
  else if (!earlier) {
    const problem = run.launch && (await foreseeUndo(run.launch, n));
    if (problem) throw new Error(problem);
    await sendControl(run, { kind: 'undo', n, text: reason }, request.id);
  }
  return resultOf(run, request.id);
}

function ownLaunch({ launch }: FoundRun, view: RunView, n: number): Launch {
  if (launch && !launch.lease) return launch;
  if (!view.pushed) throw new UsageError(`The run "${view.run}" has stopped, and is on ${view.host}. Undo it there.`);
  const commit = iterationOf(view, n)?.work?.commit;
  const byHand = commit
    ? ` Or run "${commandLine('git', 'revert', commit.slice(0, 12))}" on ${view.branch}, and push.`
    : '';
  throw new UsageError(
    `The run "${view.run}" has stopped, and only a pool's worker writes its journal. ${howToGoOn(view)} Undo the iteration then.${byHand}`,
  );
}

async function undoStopped(launch: Launch, request: UndoRequest): Promise<void> {
  const { runId, run } = launch;
  const { id, n, reason } = request;
  // The lock keeps the run from being launched meanwhile. Its checkout may be another run's by now, and is not locked.
  const { heldBy, handOver } = lockLaunch({ runId, id: randomUUID(), run, dir: runPath(runId) });
  try {
    if (heldBy) throw new Error(`Another command is launching or changing "${run}". Try again.`);
    await exclusively(runId, async () => {
      // A crash can leave an undo in the journal and half made.
      await applyUndos(launch);
      if (viewOf(launch).undos.some((undo) => undo.id === id)) return;
      const problem = await applyUndo(launch, request, () =>
        noteControl(launch, { id, kind: 'undo', n, text: reason }),
      );
      if (problem) throw new Error(problem);
    });
  } finally {
    handOver();
  }
}

async function resultOf(run: FoundRun, id: string): Promise<UndoView | null> {
  for (const end = Date.now() + APPLIED_WITHIN_MS; Date.now() < end; await sleep(POLL_MS)) {
    const { view } = await run.read();
    const undo = view.undos.find((each) => each.id === id);
    if (undo?.problem) throw new Error(undo.problem);
    if (undo && undo.after !== null) return undo;
    if (currentIteration(view)) break;
  }
  return null;
}
