import { subjectOf } from '../../core/loop/actor-report.ts';
import type { Change } from '../../core/loop/ruling.ts';
import { namedSecrets } from '../../core/redact.ts';
import type { StepInput } from '../../core/steps.ts';
import { clipMiddle, printable } from '../../core/text.ts';
import { reportOf } from '../roles/answer.ts';
import { savedEnvironment } from '../store/environment.ts';
import { note, notice } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { commitWork as commit } from '../workspace/commit.ts';
import { secretsCommitted } from '../workspace/repair/credentials.ts';
import type { Span } from '../workspace/transaction/ledger-schema.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Commits what the actor left, with its report as the message. */
export async function commitWork(launch: Launch, { iteration }: StepInput<'commitWork'>): Promise<Change> {
  const workspace = new Workspace(launch);
  await workspace.commitUserEdits(iteration);
  const report = printable(reportOf(launch, iteration));
  const body = clipMiddle(report.replace(/^.*\bSubject\W*:.*$/im, '').trim(), 2000);
  const work = await commit(workspace.checkout, { iteration, subject: subjectOf(report), body });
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

/** Reports possible secrets that were too uncertain to remove from the actor's work. */
async function noteCommittedSecrets(launch: Launch, n: number, span: Span): Promise<void> {
  const found = await secretsCommitted(launch.dir, span, namedSecrets(savedEnvironment(launch.runId)));
  if (found.length === 0) return;
  const names = found.map(([name]) => name).join(' and ');
  const text = `The actor committed the value of ${names}. If it is a secret, revoke it: it stays in the branch's history.`;
  notice(launch, n, { kind: 'secret', text });
}
