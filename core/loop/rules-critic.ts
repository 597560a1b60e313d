import type { CriticAnswer } from '../answers.ts';
import type { CriterionEntry } from '../journal/events.ts';
import { oneLine } from '../text.ts';
import { questionOf, saysDone, subjectOf } from './actor-report.ts';
import type { Verdict } from './verdict.ts';

/** The critic that uses no model. It cannot weigh evidence, so it never accepts "done" or rejects. */
export function rulesCritic(
  report: string,
  changed: boolean,
  criteria: CriterionEntry[],
  forJob = false,
): CriticAnswer {
  const open = criteria.find(({ met }) => !met);
  const doing = open
    ? `Work toward "${oneLine(open.text, 150)}"`
    : 'Verify the criteria, then follow the exhaustion policy';
  const question = questionOf(report);
  const answer = (verdict: Verdict, reason: string, advice: string, decision = ''): CriticAnswer => ({
    verdict,
    reason,
    reply: `${advice} ${doing}.`.trim(),
    did: subjectOf(report) ?? (changed ? 'Changed the tree' : 'Changed nothing'),
    doing,
    met: [],
    unmet: [],
    question: oneLine(question ?? '', 1000),
    decision,
    fix_first: '',
  });

  if (question) {
    const decision =
      "No one is here to answer. Decide it yourself by the charter's question policy, take the choice that is easiest to reverse, and say what you chose.";
    return answer('answer', 'The actor asked a question.', '', decision);
  }
  if (saysDone(report)) {
    const advice =
      'Your "done" was not accepted. Test each done criterion against the repository, and mend the weakest.';
    return answer('done_rejected', 'The rules critic never accepts "done".', advice);
  }
  if (!changed && forJob) return answer('continue', 'The turn left its work to a job.', 'Go on with the next unit.');
  if (!changed)
    return answer(
      'stuck',
      'The turn changed nothing.',
      'The last turn changed nothing. Take a smaller unit, or another approach.',
    );
  return answer('continue', 'The turn changed the tree.', 'Go on with the next unit.');
}
