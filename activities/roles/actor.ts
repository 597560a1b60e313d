import { agentLabel } from '../../core/chain.ts';
import type { Charter } from '../../core/charter/charter.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { IterationView, RunView } from '../../core/journal/view.ts';
import { describeFinding } from '../../core/loop/describe-finding.ts';
import type { Finding } from '../../core/loop/finding.ts';
import type { TurnReport } from '../../core/run/call.ts';
import type { StepInput } from '../../core/steps.ts';
import { formatSpan } from '../../core/text.ts';
import type { TryContext } from '../agents/call.ts';
import { takeTurn } from '../agents/take-turn.ts';
import { orient } from '../memory/orient.ts';
import { charterInForce } from '../store/charter.ts';
import { note, notice, verbatimViewOf, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { checksText, latestChecksText } from './check-results.ts';
import {
  BUDGET,
  bullets,
  checkoutNotices,
  compose,
  criteriaSection,
  EXHAUSTION,
  enforcedRules,
  paragraphs,
  section,
} from './prompt.ts';
import instructions from './prompts/actor.md';

type Input = StepInput<'actorTurn'>;

export function actorTurn(launch: Launch, input: Input, signal: AbortSignal): Promise<TurnReport> {
  const prompt = (occasion: TryContext): string => {
    announceLoop(launch, input, occasion);
    const ids = viewOf(launch)
      .steering.filter(({ n }) => n === null)
      .map(({ id }) => id);
    if (ids.length > 0) note(launch, { type: 'steered', n: input.iteration, ids });
    return actorPrompt(launch, input, occasion);
  };
  return takeTurn(
    launch,
    { role: 'actor', call: input, prompt, sessionSpan: launch.config.roles.actor.resume_for },
    signal,
  );
}

function actorPrompt(launch: Launch, { iteration: n, findings }: Input, { interrupted }: TryContext): string {
  const view = verbatimViewOf(launch);
  const charter = charterInForce(launch);
  const steering = view.steering.filter((message) => message.n === n).map(({ text }) => text);
  const allMet = view.criteria.every(({ met }) => met);
  const { timeout } = launch.config.roles.actor;
  return compose(
    instructions,
    charter,
    section(
      'How your turn is judged',
      timeout !== null && `You have ${formatSpan(timeout)}. Leave time to test and report.`,
      enforcedRules(launch.config),
    ),
    section('The memory', orient(launch.dir, BUDGET.memory)),
    criteriaSection(view),
    section("The loop's checks, as the tree stands", latestChecksText(view, n)),
    checkoutNotices(view, n - 1),
    section(
      `The message for this turn, iteration ${n}`,
      message(iterationOf(view, n - 1), charter, allMet),
      loopWarning(findings, view, allMet),
    ),
    section('Steering from the owner, which outranks the message above', bullets(steering)),
    section(
      'This turn was interrupted',
      interrupted &&
        'An earlier try at this turn was cut off, and its partial work is still in the tree. Look at `git status`, `git diff` and the latest commits first. Finish that work if it is sound; do not start again.',
    ),
  );
}

/** The critic's reply, preceded by the loop's own findings. */
function message(last: IterationView | undefined, charter: Charter, allMet: boolean): string {
  const choose = allMet
    ? `Every done criterion is met. ${EXHAUSTION[charter.exhaustion]}`
    : 'Choose the unit that most moves an open done criterion.';
  if (!last?.ruled) return `This is the first turn. Get to know the repository, and how it is tested. ${choose}`;
  const { ruled, critic } = last;
  const accepted = ruled.verdict === 'done_accepted';
  // The critic wrote its reply for a goal that was met.
  if (accepted && !allMet) return `The goal was accepted as done, but a criterion has opened since. ${choose}`;
  const overruled = critic && critic.verdict !== ruled.verdict;
  return paragraphs(
    ruled.verdict === 'reject' && `${rejection(last)}${overruled ? '' : ` The critic's reason: ${critic?.reason}`}`,
    ruled.verdict === 'done_rejected' && !overruled && `The goal is not done. ${critic?.reason}`,
    (accepted || !critic?.reply) && choose,
    ...ruled.reasons,
    last.outcome === 'reverted' && checksText(last.checks.filter(({ status }) => status !== 'passed')),
    critic?.reply &&
      `The critic writes${overruled ? ' (where this disagrees with the above, the above wins)' : ''}:\n\n${critic.reply}`,
  );
}

function rejection({ work, outcome, ruled }: IterationView): string {
  const earlier = ruled?.alongWith.map((n) => `#${n}`).join(', ');
  if (earlier)
    return `The work that was held (${earlier}${work ? ', and the last change' : ''}) was rejected and reverted.`;
  if (!work) return 'The last turn was rejected.';
  return `The last change was rejected${outcome === 'reverted' ? ' and reverted' : ', but is still in the tree: fix it forward'}.`;
}

function loopWarning(findings: Finding[], view: RunView, allMet: boolean): string {
  if (findings.length === 0) return '';
  const target = allMet ? 'Take one thing that the charter still asks for' : 'Take one open criterion';
  const advice = `Do not do more of the same. ${target}, and make the smallest real change that moves it.`;
  return paragraphs(...findings.map((finding) => describeFinding(finding, view)), advice);
}

function announceLoop(launch: Launch, { iteration: n, findings, prefer, effort }: Input, { entry }: TryContext): void {
  for (const finding of findings)
    notice(launch, n, { kind: 'looping', text: describeFinding(finding, viewOf(launch)) });
  if (prefer > 0)
    notice(launch, n, { kind: 'escalated', text: `To break the loop, the actor moves to ${agentLabel(entry)}.` });
  if (effort !== null && effort === entry.effort) {
    notice(launch, n, {
      kind: 'escalated',
      text: `The actor's chain has no other model, so to break the loop it runs at ${effort} effort.`,
    });
  }
}
