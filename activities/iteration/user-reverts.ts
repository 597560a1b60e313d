import type { Charter } from '../../core/charter/charter.ts';
import { heldIterations } from '../../core/journal/select.ts';
import type { IterationView, RunView } from '../../core/journal/view.ts';
import { staysInTree } from '../../core/loop/iteration-outcome.ts';
import { oneLine } from '../../core/text.ts';
import { recordUserRevert } from '../memory/user-revert.ts';
import { note, notice, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { markReviewed } from '../workspace/diff/review.ts';
import { findRevertedWork } from '../workspace/user-edits/reverted-work.ts';
import { Workspace } from '../workspace/workspace.ts';
import { writeAndCommit } from './commit-own-files.ts';

/** Finds the iterations that the user has reverted by hand, and reopens what they had closed. */
export async function takeInUserReverts(
  launch: Launch,
  iteration: number,
  charter: Pick<Charter, 'criteria'>,
): Promise<void> {
  const view = viewOf(launch);
  // The last look was as the previous iteration began.
  const previous = view.iterations.findLast(({ n }) => n < iteration);
  if (!view.notices.some(({ kind, at }) => kind === 'person_edit' && at >= (previous?.startedAt ?? 0))) return;

  const { checkout } = new Workspace(launch);
  const inTree = view.iterations.flatMap(({ n, work, outcome }) =>
    work && staysInTree(outcome) ? [{ n, ...work }] : [],
  );
  const reverted = await findRevertedWork(checkout, inTree, previous?.n ?? 0);
  for (const each of view.iterations.filter(({ n }) => reverted.includes(n)))
    await reopen(launch, iteration, each, metBy(view, each, reverted), charter);
  // Otherwise the next critic would find the user's revert in the diff, and take it for the actor's.
  if (reverted.length > 0 && heldIterations(viewOf(launch)).length === 0) await markReviewed(checkout);
}

/** Work that was held closes its criteria in the iteration that it is kept with. */
export function metBy({ criteria, iterations }: RunView, { n }: IterationView, reverted: number[]): string[] {
  const keptWith = iterations.find(({ ruled }) => ruled?.action === 'keep' && ruled.alongWith.includes(n))?.n;
  const closing = keptWith === undefined || reverted.includes(keptWith) ? [n] : [n, keptWith];
  return criteria.filter(({ met, metIn }) => met && metIn !== null && closing.includes(metIn)).map(({ id }) => id);
}

async function reopen(
  launch: Launch,
  iteration: number,
  { n, record, did }: IterationView,
  ids: string[],
  charter: Pick<Charter, 'criteria'>,
): Promise<void> {
  const title = record?.title ?? did;
  await writeAndCommit(launch, { iteration, step: 'record' }, (provenance) => {
    const id = recordUserRevert(launch.dir, {
      ...provenance,
      key: `${launch.run}/${record?.id}/${n}`,
      iteration: n,
      record: record?.id ?? null,
      title,
      reopened: charter.criteria.filter((criterion) => ids.includes(criterion.id)),
      criterionIds: charter.criteria.map((criterion) => criterion.id),
    });
    return { subject: `Record ${id}: the user reverted iteration ${n}` };
  });
  const text = `A person reverted iteration ${n} (${oneLine(title, 100)}). That was no agent's doing, and the change is not to be made again as it was.`;
  notice(launch, iteration, { kind: 'person_edit', text });
  note(launch, { type: 'user_reverted', n, criteria: ids }, `${n}/user-reverted`);
}
