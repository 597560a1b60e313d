import type { Ruled } from '../../core/journal/events.ts';
import { heldIterations, iterationOf, lastTurn } from '../../core/journal/select.ts';
import type { IterationView } from '../../core/journal/view.ts';
import { subjectOf } from '../../core/loop/actor-report.ts';
import { describeFinding } from '../../core/loop/describe-finding.ts';
import { forcesReject, indicatesLooping } from '../../core/loop/finding.ts';
import type { IterationOutcome } from '../../core/loop/iteration-outcome.ts';
import { lessonOf } from '../../core/loop/lesson.ts';
import type { Ruling } from '../../core/loop/ruling.ts';
import type { StepInput, StepOutputs } from '../../core/steps.ts';
import { oneLine } from '../../core/text.ts';
import { criteriaState } from '../memory/charter.ts';
import { isFoldDue } from '../memory/fold/due.ts';
import { reportOf } from '../roles/answer.ts';
import { charterInForce } from '../store/charter.ts';
import { isNoted, note, notice, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { revertWork, tagAccepted } from '../workspace/commit.ts';
import { markReviewed } from '../workspace/diff/review.ts';
import { Workspace } from '../workspace/workspace.ts';
import { settleMerge } from './follow-base.ts';

type Resolution = Pick<Ruled, 'outcome' | 'alongWith' | 'restore'>;

/** Carries out a ruling: keeps and tags the change, holds it, or reverts it. */
export async function enforce(
  launch: Launch,
  { iteration: n, ruling }: StepInput<'enforce'>,
): Promise<StepOutputs['enforce']> {
  const view = viewOf(launch);
  const iteration = iterationOf(view, n);
  if (!iteration) throw new Error(`Iteration ${n} is not in the journal.`);
  if (iteration.ruled && isNoted(launch, `${n}/ruled`)) return { outcome: iteration.ruled.outcome };

  await new Workspace(launch).commitUserEdits(n);
  const { verdict, action, findings, heldOpen } = ruling;
  const reasons = findings.map((finding) => describeFinding(finding, view));
  const resolution = await applyRuling(launch, iteration, ruling, reasons);
  const criteria = changedCriteria(launch, iteration, ruling, resolution.restore !== null);
  const lesson = iteration.merge ? null : lessonOf(ruling, iteration.critic?.verdict ?? null);
  const foldDue = criteria.length > 0 || isFoldDue(launch);
  for (const finding of findings.filter(indicatesLooping))
    notice(launch, n, { kind: 'looping', text: describeFinding(finding, view) });
  note(
    launch,
    { type: 'ruled', n, verdict, action, findings, reasons, criteria, heldOpen, lesson, foldDue, ...resolution },
    `${n}/ruled`,
  );
  return { outcome: resolution.outcome };
}

async function applyRuling(
  launch: Launch,
  iteration: IterationView,
  ruling: Ruling,
  reasons: string[],
): Promise<Resolution> {
  const { n, work, merge } = iteration;
  if (merge) return settleMerge(launch, n, merge, ruling.action === 'keep');
  const checkout = new Workspace(launch).checkout;
  const held = heldIterations(viewOf(launch))
    .map((each) => each.n)
    .filter((other) => other !== n);
  const resolution = (
    outcome: IterationOutcome,
    alongWith: number[] = [],
    restore: string | null = null,
  ): Resolution => {
    const idle = lastTurn(iteration, 'actor')?.end?.ending === 'ok' ? 'unchanged' : 'failed';
    return { outcome: work ? outcome : idle, alongWith, restore };
  };

  if (ruling.action === 'keep') {
    await markReviewed(checkout);
    if ((work || held.length > 0) && launch.config.git.tag_on_accept) await tagAccepted(checkout, n);
    return resolution('kept', held);
  }
  // With no new work, a reject applies to the held work.
  const alongWith = work && iteration.endedAt === null && !ruling.withHeld ? [] : held;
  const iterations = work ? [...alongWith, n] : alongWith;
  if (ruling.action === 'hold' || iterations.length === 0) return resolution('held');

  const subject = `Revert: ${subjectOf(reportOf(launch, n)) ?? `the work of iteration ${iterations.join(', ')}`}`;
  const reason =
    iteration.critic?.verdict !== 'reject' || ruling.findings.some(forcesReject)
      ? reasons.join('\n')
      : (iteration.critic?.reason ?? '');
  const reverted = await revertWork(checkout, { iterations, iteration: n, subject: oneLine(subject, 72), reason });
  if (reverted.kind === 'conflict') {
    notice(launch, n, {
      kind: 'repaired',
      text: 'The rejected change could not be reverted without undoing later edits. It is held, to be fixed forward.',
    });
    return resolution('held');
  }
  if (held.length === alongWith.length) await markReviewed(checkout);
  return resolution('reverted', alongWith, reverted.restore);
}

function changedCriteria(
  launch: Launch,
  { critic }: IterationView,
  ruling: Ruling,
  reverted: boolean,
): Ruled['criteria'] {
  const charter = charterInForce(launch);
  const inMemory = new Map(criteriaState(launch.dir, charter).map(({ id, met }) => [id, met]));
  // A baseline changes what the views show, and not the memory.
  const shown = new Map(viewOf(launch).criteria.map(({ id, met }) => [id, met]));
  const reason = oneLine(critic?.reason || 'The critic found it so.', 500);
  return charter.criteria.flatMap(({ id, check }) => {
    const met = (reverted ? ruling.metIfReverted : ruling.met).includes(id);
    if (inMemory.get(id) === met && (shown.get(id) ?? met) === met) return [];
    const earlier = met && check !== null && ruling.metIfReverted.includes(id);
    let evidence = check ? `Its check ${met ? 'passes' : 'does not pass'}.` : reason;
    if (earlier) evidence = "Its check passes without this iteration's work.";
    if (ruling.heldOpen.includes(id)) evidence = `The critic holds it open, whatever its check says: ${reason}`;
    return [{ id, met, evidence, earlier }];
  });
}
