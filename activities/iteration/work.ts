import { subjectOf } from '../../core/loop/actor-report.ts';
import type { Change } from '../../core/loop/ruling.ts';
import type { StepInput } from '../../core/steps.ts';
import { clipMiddle, printable } from '../../core/text.ts';
import { commitWork as commit } from '../git/work.ts';
import { note } from '../journal/write.ts';
import { reportOf } from '../roles/answer.ts';
import { settleCheckout } from '../run/bracket.ts';
import { checkoutOf } from '../run/checkout.ts';
import type { Launch } from '../run/launch.ts';
import { noteCommittedSecrets } from './secrets.ts';

/** Commits what the actor left, with its report as the message. */
export async function commitWork(launch: Launch, { iteration }: StepInput<'commitWork'>): Promise<Change> {
  await settleCheckout(launch, iteration);
  const report = printable(reportOf(launch, iteration));
  const body = clipMiddle(report.replace(/^.*\bSubject\W*:.*$/im, '').trim(), 2000);
  const work = await commit(checkoutOf(launch), { iteration, subject: subjectOf(report), body });
  const { product, productTree, patchId } = work;
  if (work.commit !== null) {
    note(
      launch,
      { type: 'work', n: iteration, work: { ...work, commit: work.commit, files: work.files.slice(0, 50) } },
      `${iteration}/work`,
    );
    await noteCommittedSecrets(launch, iteration, { from: work.from, to: work.commit });
  }
  return { changed: work.commit !== null, product, productTree, patchId };
}
