import { agentLabel } from '../../core/chain.ts';
import type { Charter } from '../../core/charter/charter.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { IterationView, RunView } from '../../core/journal/view.ts';
import type { Finding } from '../../core/loop/finding.ts';
import { describeFinding } from '../../core/loop/wording.ts';
import type { TurnReport } from '../../core/run/call.ts';
import type { StepInput } from '../../core/steps.ts';
import { formatSpan } from '../../core/text.ts';
import type { Occasion } from '../agent/plan.ts';
import { takeTurn } from '../agent/take-turn.ts';
import { note, notice, viewOf } from '../journal/write.ts';
import { orient } from '../memory/orient.ts';
import { charterInForce } from '../run/charter.ts';
import type { Launch } from '../run/launch.ts';
import {
  BUDGET,
  bullets,
  checksText,
  compose,
  criteriaSection,
  EXHAUSTION,
  housekeeping,
  paragraphs,
  section,
} from './prompt.ts';
import instructions from './prompts/actor.md';

type Input = StepInput<'actorTurn'>;

export function actorTurn(launch: Launch, input: Input, signal: AbortSignal): Promise<TurnReport> {
  const prompt = (occasion: Occasion): string => {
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

function actorPrompt(launch: Launch, { iteration: n, findings }: Input, { interrupted }: Occasion): string {
  const view = viewOf(launch);
  const charter = charterInForce(launch);
  const steering = view.steering.filter((message) => message.n === n).map(({ text }) => text);
  return compose(
    instructions,
    charter,
    section('How your turn is judged', bullets(terms(launch))),
    section('The memory', orient(launch.dir, BUDGET.memory)),
    criteriaSection(view),
    housekeeping(view, n - 1),
    section(
      `The message for this turn, iteration ${n}`,
      message(iterationOf(view, n - 1), charter),
      loopWarning(findings, view),
    ),
    section('Steering from the owner, which outranks the message above', bullets(steering)),
    section(
      'This turn was interrupted',
      interrupted &&
        'An earlier try at this turn was cut off, and its partial work is still in the tree. Look at `git status`, `git diff` and the latest commits first. Finish that work if it is sound; do not start again.',
    ),
  );
}

function terms({ config: { roles, checks, metric, protect } }: Launch): string[] {
  const better = metric?.goal === 'min' ? 'lower' : 'higher';
  return [
    roles.actor.timeout && `You have ${formatSpan(roles.actor.timeout)}. Leave time to test and report.`,
    ...checks.map(
      ({ run }) =>
        `The loop runs \`${run}\` after your turn. If it passed before and fails now, your change is reverted.`,
    ),
    metric &&
      `The loop measures \`${metric.run}\`, where ${better} is better. A change that ${metric.require_gain ? 'does not improve it' : 'makes it worse'} is reverted.`,
    protect.length > 0 && `Changes to these paths are undone: ${protect.join(', ')}`,
  ].filter((term) => typeof term === 'string');
}

/** The critic's reply, after whatever the loop has to add to it. */
function message(last: IterationView | undefined, charter: Charter): string {
  const open = 'Choose the unit that most moves an open done criterion.';
  if (!last?.ruled) return `This is the first turn. Get to know the repository, and how it is tested. ${open}`;
  const { ruled, critic, outcome, checks } = last;
  const overruled = critic && critic.verdict !== ruled.verdict;
  const fate =
    outcome === 'reverted' ? 'was rejected and reverted' : 'was rejected, but is still in the tree: fix it forward';
  return paragraphs(
    ruled.verdict === 'reject' &&
      last.work &&
      `The last change ${fate}.${overruled ? '' : ` The critic's reason: ${critic?.reason}`}`,
    ruled.verdict === 'done_rejected' && !overruled && `The goal is not done. ${critic?.reason}`,
    ruled.verdict === 'done_accepted' && `The done criteria are accepted as met. ${EXHAUSTION[charter.exhaustion]}`,
    ...ruled.reasons,
    checksText(checks.filter(({ status }) => status !== 'passed')),
    critic?.reply
      ? `The critic writes${overruled ? ' (where this disagrees with the above, the above wins)' : ''}:\n\n${critic.reply}`
      : ruled.verdict !== 'done_accepted' && open,
  );
}

function loopWarning(findings: Finding[], view: RunView): string {
  if (findings.length === 0) return '';
  const advice =
    'Do not do more of the same. Take one open criterion, and make the smallest real change that moves it.';
  return paragraphs(...findings.map((finding) => describeFinding(finding, view)), advice);
}

function announceLoop(launch: Launch, { iteration: n, findings, prefer, effort }: Input, { entry }: Occasion): void {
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
