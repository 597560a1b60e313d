import type { Charter } from '../../core/charter/charter.ts';
import type { Config } from '../../core/config/schema.ts';
import type { IterationView, RunView } from '../../core/journal/view.ts';
import { describeFinding } from '../../core/loop/describe-finding.ts';
import { type Finding, found } from '../../core/loop/finding.ts';
import { checksText, latestChecks } from './check-results.ts';
import { EXHAUSTION, paragraphs } from './prompt.ts';
import { withoutIndex } from './sandbox-text.ts';

/** What became of the last iteration, then the critic's unit. The loop names a unit itself when the critic has not. */
export function handOff(view: RunView, charter: Charter, last: IterationView | undefined, config: Config): string {
  const open = view.criteria.find(({ met }) => !met);
  const choose = open
    ? `Unit: the first step toward ${open.id}, unless another open criterion must come before it.\nStop when: that step works and is tested.`
    : `Every done criterion is met. ${EXHAUSTION[charter.exhaustion]}`;
  if (!last?.ruled) return `This is the first turn. Get to know the repository, and how it is tested.\n\n${choose}`;
  // The critic's unit would build on that work, or ask to fix it.
  if (last.revertedByUser) return `The owner has taken out the last change.\n\n${choose}`;
  const { ruled, critic } = last;
  const accepted = ruled.verdict === 'done_accepted';
  // The critic wrote its reply for a goal that was met.
  if (accepted && open) return `The goal was accepted as done, but a criterion has opened since.\n\n${choose}`;
  // A "stuck" that a job has excused takes nothing from the critic's unit.
  const isExcused = critic?.verdict === 'stuck' && ruled.verdict === 'continue';
  const overruled = critic && critic.verdict !== ruled.verdict && !isExcused;
  const reason = !overruled && critic?.reason && `The critic's reason: ${critic.reason}`;
  return paragraphs(
    hasFailed(last) && paragraphs(failure(last), reason),
    ruled.verdict === 'done_rejected' && !overruled && paragraphs('The goal is not done.', reason),
    ...ruled.reasons,
    last.outcome === 'reverted' && brokenChecks(view, last),
    ruled.restore &&
      `To read the reverted work, or to build on it, \`${withoutIndex(ruled.restore, config)}\` puts it back in the tree. You may run that.`,
    critic?.decision && `The last actor asked: ${critic.question}\nDecided for the owner: ${critic.decision}`,
    (accepted || !critic?.reply) && !found(ruled.findings, 'revising') && choose,
    critic?.reply && overruled && 'The critic wrote this before the loop overruled it, so the above wins:',
    critic?.reply,
  );
}

/** Whether the hand-off describes the iteration's failure, so that the memory need not. */
export function hasFailed({ ruled }: IterationView): boolean {
  return ruled?.verdict === 'reject' || ruled?.verdict === 'revise';
}

export function loopWarning(findings: Finding[], view: RunView): string {
  if (findings.length === 0) return '';
  const allMet = view.criteria.every(({ met }) => met);
  const target = allMet ? 'Take one thing that the charter still asks for' : 'Take one open criterion';
  const advice = `Do not do more of the same. ${target}, and make the smallest real change that moves it.`;
  return paragraphs(...findings.map((finding) => describeFinding(finding, view)), advice);
}

function failure(last: IterationView): string {
  return `${fate(last)}${last.record ? ` ${last.record.title} (${last.record.id}).` : ''}`;
}

function fate({ work, outcome, ruled }: IterationView): string {
  if (ruled?.verdict === 'revise') return 'The work so far needs a fix.';
  const earlier = ruled?.alongWith.map((n) => `#${n}`).join(', ');
  if (earlier)
    return `The work that was held (${earlier}${work ? ', and the last change' : ''}) was rejected and reverted.`;
  if (!work) return 'The last turn was rejected.';
  return `The last change was rejected${outcome === 'reverted' ? ' and reverted' : ', but is still in the tree: fix it forward'}.`;
}

/** Those that fail without the change too are already in the prompt. */
function brokenChecks(view: RunView, { n, checks }: IterationView): string {
  const failing = latestChecks(view, n + 1).checks.filter(({ status }) => status !== 'passed');
  const broken = checks.filter(({ id, status }) => status !== 'passed' && !failing.some((check) => check.id === id));
  return paragraphs(broken.length > 0 && 'With that change:', checksText(broken, view));
}
