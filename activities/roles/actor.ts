import { agentLabel } from '../../core/chain.ts';
import { endedForMemory } from '../../core/journal/facts/memory-max.ts';
import { handedOffBy } from '../../core/journal/facts/merges.ts';
import { pushesIn } from '../../core/journal/facts/pushes.ts';
import { iterationOf } from '../../core/journal/select.ts';
import { describeFinding } from '../../core/loop/describe-finding.ts';
import type { TurnReport } from '../../core/run/call.ts';
import type { StepInput } from '../../core/steps.ts';
import { formatSpan } from '../../core/text.ts';
import type { TryContext } from '../agents/call.ts';
import { takeTurn } from '../agents/take-turn.ts';
import { actorView } from '../memory/orient.ts';
import { charterInForce } from '../store/charter.ts';
import { notice, verbatimViewOf, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { charterText } from './charter-text.ts';
import { latestChecksText } from './check-results.ts';
import { actorFeedback, deliverFeedback } from './feedback.ts';
import { handOff, hasFailed, loopWarning } from './hand-off.ts';
import { actorJobs } from './jobs.ts';
import { mergeHandOff } from './merge-unit.ts';
import { BUDGET, bullets, checkoutNotices, compose, enforcedRules, paragraphs, quoted, section } from './prompt.ts';
import instructions from './prompts/actor.md';
import { actorSandbox } from './sandbox-text.ts';
import { actorSteering, deliverSteering } from './steering.ts';
import { undoSection } from './undone-work.ts';

type Input = StepInput<'actorTurn'>;

export function actorTurn(launch: Launch, input: Input, signal: AbortSignal): Promise<TurnReport> {
  const prompt = (occasion: TryContext): string => {
    announceLoop(launch, input, occasion);
    deliverSteering(launch, input.iteration);
    deliverFeedback(launch, input.iteration);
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
  const last = handedOffBy(view, n);
  const merge = iterationOf(view, n)?.merge;
  const told = {
    criteria: charter.criteria.map(({ id }) => id),
    failure: last && !merge && hasFailed(last) ? last.record?.id : undefined,
  };
  const { timeout, keep_background } = launch.config.roles.actor;
  return compose(
    instructions,
    section(
      'What the loop enforces',
      bullets([
        timeout !== null && `You have ${formatSpan(timeout)}, report included.`,
        ...enforcedRules(launch.config),
        keep_background &&
          !launch.config.sandbox.enabled &&
          'A server that you start is left running. It must write nothing in the checkout, which the loop reverts and commits.',
      ]),
    ),
    section('The charter', quoted(charterText(charter, view.criteria))),
    section(`The checks, ${merge ? 'before the merge' : 'as the tree stands'}`, latestChecksText(view, n)),
    checkoutNotices(view, n - 1),
    section('The last turn pushed, which you must not', bullets(pushesIn(view, n - 1))),
    section('What ran out of memory', endedForMemory(view, n - 1)),
    actorSandbox(launch.config, view, n),
    section('The memory', actorView(launch.dir, BUDGET.memory, told)),
    section(
      `The hand-off for iteration ${n}`,
      merge
        ? mergeHandOff(view, merge)
        : paragraphs(handOff(view, charter, last, launch.config), loopWarning(findings, view)),
    ),
    actorJobs(launch, view, n),
    undoSection(view, view.iterations.findLast((each) => each.n < n && !each.merge)?.n ?? 0),
    actorFeedback(launch, view, n),
    actorSteering(launch, view, n),
    section(
      'This turn was interrupted',
      interrupted &&
        // The conflicts are uncommitted work too.
        (!merge || Boolean(iterationOf(view, n)?.turns.length)) &&
        'An earlier try at this turn was cut off, and its partial work is still in the tree. Look at `git status`, `git diff` and the latest commits first. Finish that work if it is sound; do not start again.',
    ),
  );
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
