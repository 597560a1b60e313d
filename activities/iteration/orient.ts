import type { Charter } from '../../core/charter/charter.ts';
import type { CriterionEntry } from '../../core/journal/events.ts';
import { pendingOf } from '../../core/loop/pending.ts';
import type { IterationStart, StepInput } from '../../core/steps.ts';
import { clip, oneLine } from '../../core/text.ts';
import { checksOf } from '../checks/list.ts';
import { criteriaState, recordCharter } from '../memory/charter.ts';
import { adoptCharter } from '../store/charter.ts';
import { digest } from '../store/digest.ts';
import { readText, writeWhole } from '../store/files.ts';
import { note, verbatimViewOf, viewOf } from '../store/journal.ts';
import { type Launch, runPath } from '../store/launch.ts';
import { lastUserCommit, productTree } from '../workspace/commit.ts';
import { Workspace } from '../workspace/workspace.ts';
import { writeAndCommit } from './commit-own-files.ts';
import { dropUnfinishedMerge, followBase } from './follow-base.ts';
import { writeAppliedConfig } from './settings.ts';
import { applyUndos } from './undo.ts';
import { takeInUserReverts } from './user-reverts.ts';

export async function orient(
  launch: Launch,
  { iteration }: StepInput<'orient'>,
  signal?: AbortSignal,
): Promise<IterationStart> {
  await dropUnfinishedMerge(launch, iteration);
  await applyUndos(launch);
  note(launch, { type: 'iteration_started', n: iteration }, `${iteration}/started`);
  return readIterationStart(launch, iteration, () => followBase(launch, iteration, signal));
}

/** Applies user edits and a new charter or config, then takes any `further` step, and returns the state. */
export async function readIterationStart(
  launch: Launch,
  iteration: number,
  further?: () => Promise<void>,
): Promise<IterationStart> {
  const charter = await adoptChanges(launch, iteration);
  await takeInUserReverts(launch, iteration, charter);
  await further?.();
  noteCharter(launch, charter, criteriaState(launch.dir, charter));
  const view = viewOf(launch);

  const checkout = new Workspace(launch).checkout;
  const checks = checksOf(launch);
  // After a user edit or a move, failures and regressions may not be the actor's.
  const environment = checks.length > 0 && [launch.dir, await lastUserCommit(checkout)];
  const keyOf = (some: unknown[]): string | null =>
    some.length > 0 ? digest(JSON.stringify([environment, some]), 12) : null;
  return {
    criteria: view.criteria.map(({ id, met, checked, heldOpen }) => ({ id, met, checked, heldOpen })),
    pending: pendingOf(view),
    exhaustion: charter.exhaustion,
    productTree: await productTree(checkout),
    checksKey: keyOf(checks),
    metricKey: keyOf(launch.config.metric ? [launch.config.metric] : []),
  };
}

async function adoptChanges(launch: Launch, iteration: number): Promise<Charter> {
  // Finding a charter's record scans the memory, so it is done once per version.
  const recorded = runPath(launch.runId, 'turns', launch.id, 'charter');
  const { charter, subject } = await writeAndCommit(launch, { iteration, step: 'charter' }, (provenance) => {
    const { charter, rewritten } = adoptCharter(launch);
    const applied = writeAppliedConfig(launch);
    if (!rewritten && readText(recorded) === charter.text)
      return { charter, subject: applied ? 'Apply the changed config' : null };
    recordCharter(launch.dir, { ...provenance, run: launch.run, charter, key: `${launch.id}/${iteration}` });
    return { charter, subject: `Record the charter: ${oneLine(charter.title || launch.run, 50)}` };
  });
  if (subject) writeWhole(recorded, charter.text);
  return charter;
}

/** Journals the goal and criteria if they changed. */
export function noteCharter(
  launch: Launch,
  charter: Charter,
  states: { id: string; met: boolean }[],
): CriterionEntry[] {
  const goal = { title: clip(charter.title || launch.run, 200), mission: clip(charter.mission, 2000) };
  const criteria = charter.criteria.map(({ id, text, check }) => ({
    id,
    text: clip(text, 1000),
    met: states.some((state) => state.id === id && state.met),
    checked: check !== null,
  }));
  const view = verbatimViewOf(launch);
  const known = view.criteria.map(({ id, text, met, checked }) => ({ id, text, met, checked }));
  if (JSON.stringify([view.goal, known]) !== JSON.stringify([goal, criteria]))
    note(launch, { type: 'charter', ...goal, criteria });
  return criteria;
}
