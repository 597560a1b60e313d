import { type CriticAnswer, criticAnswerSchema } from '../../core/answers.ts';
import { heldIterations, iterationOf, lastTurn } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { describeFinding } from '../../core/loop/describe-finding.ts';
import { rulesCritic as judgeByRules } from '../../core/loop/rules-critic.ts';
import type { Opinion } from '../../core/loop/ruling.ts';
import { parseAnswer } from '../../core/parse-answer.ts';
import type { StepInput, StepOutputs } from '../../core/steps.ts';
import { clip, oneLine, plural } from '../../core/text.ts';
import { takeTurn } from '../agents/take-turn.ts';
import { frontier } from '../memory/orient.ts';
import { charterInForce } from '../store/charter.ts';
import { note, notice, verbatimViewOf, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { describeChanges } from '../workspace/diff/review.ts';
import { Workspace } from '../workspace/workspace.ts';
import { latestAnswer, noteBadAnswer, quotedReport, type Reader, reportOf } from './answer.ts';
import { checksText, latestChecksText, metricText } from './check-results.ts';
import {
  BUDGET,
  bullets,
  checkoutNotices,
  compose,
  criteriaSection,
  EXHAUSTION,
  enforcedRules,
  paragraphs,
  quoted,
  retrySection,
  section,
} from './prompt.ts';
import instructions from './prompts/critic.md';

type Input = StepInput<'criticTurn'>;

const DECISIONS_SHOWN = 20;
const STEERING_SHOWN = 10;

const read: Reader<CriticAnswer> = (reply) => parseAnswer(reply, criticAnswerSchema, 'verdict');

export async function criticTurn(
  launch: Launch,
  input: Input,
  signal: AbortSignal,
): Promise<StepOutputs['criticTurn']> {
  const n = input.iteration;
  const report = await takeTurn(
    launch,
    {
      role: 'critic',
      problemWith: (reply) => read(reply).problems?.[0],
      call: input,
      prompt: () => criticPrompt(launch, input),
    },
    signal,
  );
  const { answer, problems = [] } = latestAnswer(launch, n, 'critic', read) ?? {};
  if (!answer) noteBadAnswer(launch, n, 'critic', problems);
  return { ...report, opinion: answer ? noteOpinion(launch, n, 'agent', answer) : null };
}

export function rulesCritic(launch: Launch, { iteration: n }: StepInput<'rulesCritic'>): Opinion {
  const view = viewOf(launch);
  const answer = judgeByRules(reportOf(launch, n), Boolean(iterationOf(view, n)?.work), view.criteria);
  const by = launch.chains.critic.length > 0 ? 'stand_in' : 'rules';
  return noteOpinion(launch, n, by, { ...answer, ...repeatedRequest(view, n) });
}

/** An actor that failed before it did anything has not used its instructions, so the next one gets the same. */
function repeatedRequest(view: RunView, n: number): Partial<CriticAnswer> {
  const iteration = iterationOf(view, n);
  const end = lastTurn(iteration, 'actor')?.end;
  if (iteration?.work || end?.ending !== 'error') return {};
  const steering = view.steering.filter((message) => message.n === n).map(({ text }) => `The owner steered: ${text}`);
  const reply = paragraphs(iterationOf(view, n - 1)?.critic?.reply, ...steering);
  return {
    verdict: 'stuck',
    question: '',
    reason: `The actor's turn failed: ${end.detail}`,
    did: 'Failed before doing anything',
    reply,
  };
}

/** The text stays in the journal. The workflow gets the verdict and valid criterion ids. */
function noteOpinion(launch: Launch, n: number, by: Opinion['by'], answer: CriticAnswer): Opinion {
  note(launch, { type: 'judged', n, by, answer }, `${n}/judged`);
  const known = (ids: string[]): string[] =>
    viewOf(launch)
      .criteria.map(({ id }) => id)
      .filter((id) => ids.includes(id));
  return { by, verdict: answer.verdict, met: known(answer.met), unmet: known(answer.unmet) };
}

async function criticPrompt(launch: Launch, { iteration: n, findings, counters }: Input): Promise<string> {
  const changes = await describeChanges(new Workspace(launch).checkout, BUDGET.criticDiff);
  const weakened = changes.weakenedTests.slice(0, 20);
  if (weakened.length > 0)
    notice(launch, n, {
      kind: 'weakened_tests',
      text: clip(`Tests were deleted or skipped: ${weakened.join('; ')}`, 600),
    });
  const view = verbatimViewOf(launch);
  const charter = charterInForce(launch);
  const iteration = iterationOf(view, n);
  const steering = view.steering
    .slice(-STEERING_SHOWN)
    .map((message) => `(${message.n ? `given to #${message.n}` : 'new'}) ${message.text}`);
  return compose(
    instructions,
    charter,
    section('The exhaustion policy, once every criterion is met', EXHAUSTION[charter.exhaustion]),
    section('What the loop enforces, whatever you say', enforcedRules(launch.config)),
    section('The frontier of the memory', frontier(launch.dir, BUDGET.frontier)),
    criteriaSection(view),
    section('Your last decisions', bullets(decisions(view, n))),
    section(
      'Steering from the owner, oldest first',
      bullets(steering),
      steering.length > 0 &&
        'Each goes to one actor only. Do not ask again for what has been done, and repeat in your reply whatever still applies.',
    ),
    section('What the actor was asked', clip(iterationOf(view, n - 1)?.critic?.reply ?? '', 2000)),
    section(`The actor's report, iteration ${n}`, quotedReport(launch, n)),
    section('The diff since the last reviewed commit', ...authorship(view, n), !changes.empty && quoted(changes.text)),
    section(
      'Tests that this diff deletes or skips',
      bullets(weakened),
      weakened.length > 0 && 'Find out whether each is justified.',
    ),
    iteration?.checks.length
      ? section("The loop's own checks", checksText(iteration.checks), metricText(iteration, view))
      : section("The loop's own checks, from before this turn", latestChecksText(view, n)),
    checkoutNotices(view, n),
    section(
      'What the loop has established',
      bullets([
        ...findings.map((finding) => describeFinding(finding, view)),
        `Before this one, iterations in a row that kept no product change: ${counters.noProduct}; that moved no criterion or claim: ${counters.noFrontier}.`,
      ]),
    ),
    retrySection(latestAnswer(launch, n, 'critic', read)?.problems ?? []),
  );
}

/** Who made the changes in the diff, and which of them a reject would undo. */
function authorship(view: RunView, n: number): (string | false)[] {
  const iteration = iterationOf(view, n);
  const held = heldIterations(view).filter((each) => each.n !== n);
  const names = held.slice(-20).map((each) => `#${each.n}`);
  const since = Math.min(n, ...held.map((each) => each.n)) - 1;
  const byUser = view.notices.some((each) => each.kind === 'person_edit' && each.n >= since);
  const work = iteration?.work;
  const reach =
    work && iteration.endedAt === null
      ? "A reject undoes this turn's change alone, so for a defect in the held work, keep this change and make the mend the next unit."
      : 'A reject is of all of it.';
  return [
    held.length > 0 &&
      `It includes held work that no critic has passed (${names.join(', ')}). Unless you reject, you pass that too. ${reach}`,
    byUser && "It may include the owner's own edits, which are no ground for a reject.",
    work
      ? (byUser || held.length > 0) &&
        `This turn changed ${plural(work.fileCount, 'file')}: ${clip(work.files.join(', '), 2000)}`
      : 'This turn changed nothing.',
  ];
}

function decisions({ iterations }: RunView, before: number): string[] {
  return iterations
    .slice(-DECISIONS_SHOWN - 1)
    .filter(({ n }) => n < before)
    .map(({ n, ruled, outcome, critic, did }) => {
      const answered = critic?.question
        ? ` Asked "${oneLine(critic.question, 120)}", you said "${oneLine(critic.reply, 160)}"`
        : '';
      return `#${n} ${ruled?.verdict ?? 'unreviewed'}, ${outcome}: ${oneLine(did, 100)}. ${oneLine(critic?.reason ?? '', 160)}${answered}`;
    });
}
