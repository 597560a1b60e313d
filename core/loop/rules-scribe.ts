import type { ScribeAnswer } from '../answers.ts';
import type { IterationView } from '../journal/view.ts';
import { clipMiddle, oneLine, plural } from '../text.ts';
import { abandonedIn, machineFactsIn, subjectOf } from './actor-report.ts';

/** The scribe that uses no model. It attributes each statement, so its record is true whatever the actor wrote. */
export function rulesScribe({ n, work, critic, ruled }: IterationView, report: string): ScribeAnswer {
  const more = work && work.fileCount > 10 ? ', and others' : '';
  const change = work
    ? `Changed ${plural(work.fileCount, 'file')} (+${work.insertions} -${work.deletions}): ${work.files.slice(0, 10).join(', ')}${more}.`
    : 'Changed nothing.';
  const fallback = work ? `Changed ${work.files.slice(0, 3).join(', ')}` : `Iteration ${n} changed nothing`;
  return {
    title: oneLine((work && subjectOf(report)) || (critic?.by === 'agent' && critic.did) || fallback, 120),
    what: change,
    why: critic?.question
      ? `The actor asked: ${critic.question}\n\nIt was told: ${critic.decision || critic.reply}`
      : 'A step toward the charter.',
    method: report.trim()
      ? `The actor reported, unverified:\n\n${clipMiddle(report.trim(), 2000)}`
      : 'The actor gave no report.',
    result: ruled?.verdict
      ? `The critic said: ${critic?.reason || 'nothing more'}`
      : 'The run stopped before a critic had seen this work.',
    impacts: [],
    abandoned: abandonedIn(report),
    machine: machineFactsIn(report),
    withdraws: [],
    fold: null,
    summary: '',
    figures: [],
  };
}
