import { handedOffBy, rejectedMerges } from '../../core/journal/facts/merges.ts';
import type { IterationView, MergeView, RunView } from '../../core/journal/view.ts';
import { clip, plural } from '../../core/text.ts';
import { checksText } from './check-results.ts';
import { bullets, paragraphs, quoted } from './prompt.ts';

/** The hand-off of an iteration that resolves a merge of the base. */
export function mergeHandOff(view: RunView, merge: MergeView): string {
  const last = rejectedMerges(view).at(-1);
  return paragraphs(
    `Unit: resolve the conflicts from merging ${merge.name} into this branch, and nothing else. ${merge.name} has ${plural(merge.commits, 'new commit')}, and the loop has merged all but these files:`,
    bullets(merge.files),
    `Between the conflict markers this branch's lines come first, then the original lines, then those of ${merge.name}. A file with no markers is binary, or was deleted or moved on one side. \`git log -p -${merge.commits} ${merge.commit.slice(0, 12)} -- FILE\` shows what ${merge.name} meant. Keep what both sides meant. Only edit files: no git merge is in progress, and \`HEAD\` has only this branch's side of these files, so do not restore them from it.`,
    'Stop when: no marker is left, and the checks that passed before the merge pass again.',
    last && rejection(view, last),
  );
}

/** What the critic of such an iteration must know. */
export function mergeReview(view: RunView, n: number, merge: MergeView): string {
  const putOff = clip(handedOffBy(view, n)?.critic?.reply ?? '', 2000);
  const sound = view.task ? '`done_accepted` if the task is then done, else `continue`,' : '`continue`';
  return paragraphs(
    `To resolve the conflicts from merging ${merge.name} (${merge.commit.slice(0, 12)}) into this branch, in: ${clip(merge.files.join(', '), 2000)}`,
    `The diff goes from the files with conflict markers to the resolution. The other changes of ${merge.name} are not in it, and are not yours to judge. Say ${sound} for a sound resolution, and reject one that drops what either side meant. Unlike other work, after \`reject\` or \`revise\` the whole merge is taken back, and tried again with your reason.`,
    putOff && `This unit was put off for the merge. Hand it off again if it still applies:\n\n${quoted(putOff)}`,
  );
}

function rejection(view: RunView, { critic, ruled, work, checks }: IterationView): string {
  const broken = checks.filter(({ status, control }) => status !== 'passed' && control === 'passed');
  return paragraphs(
    `An earlier resolution was rejected, and the merge was begun again.${work ? ` \`git show ${work.commit.slice(0, 12)}:FILE\` prints its version of a file.` : ''}`,
    ...(ruled?.reasons ?? []),
    critic?.by === 'agent' && critic.reason && `The critic's reason: ${critic.reason}`,
    checksText(broken, view),
  );
}
