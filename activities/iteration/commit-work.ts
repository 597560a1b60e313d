import { iterationOf } from '../../core/journal/select.ts';
import { subjectOf } from '../../core/loop/actor-report.ts';
import type { Change } from '../../core/loop/ruling.ts';
import type { StepInput } from '../../core/steps.ts';
import { clipMiddle, printable } from '../../core/text.ts';
import { reportOf } from '../roles/answer.ts';
import { redactFor } from '../store/environment.ts';
import { note, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { filesWithMarkers } from '../workspace/base/merge.ts';
import { commitWork as commit } from '../workspace/commit.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Commits what the actor left, with its report as the message. */
export async function commitWork(launch: Launch, { iteration }: StepInput<'commitWork'>): Promise<Change> {
  const workspace = new Workspace(launch);
  await workspace.commitUserEdits(iteration);
  // Redacted before it is cut, so that no part of a secret is left.
  const report = redactFor(launch.runId, printable(reportOf(launch, iteration)));
  const body = clipMiddle(report.replace(/^.*\bSubject\W*:.*$/im, '').trim(), 2000);
  const work = await commit(workspace.checkout, { iteration, subject: subjectOf(report), body });
  const { product, productTree, patchId } = work;
  if (work.commit !== null) {
    note(
      launch,
      { type: 'work', n: iteration, work: { ...work, commit: work.commit, files: work.files.slice(0, 50) } },
      `${iteration}/work`,
    );
  }
  if (!iterationOf(viewOf(launch), iteration)?.merge)
    return { changed: work.commit !== null, product, productTree, patchId };
  const marked = await filesWithMarkers(workspace.checkout, work.files);
  return { changed: true, product: true, productTree, patchId: null, merge: { resolved: marked?.length === 0 } };
}
