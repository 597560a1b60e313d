import { type ScribeAnswer, scribeAnswerSchema } from '../../core/answers.ts';
import { iterationOf } from '../../core/journal/select.ts';
import { parseAnswer } from '../../core/parse-answer.ts';
import type { StepInput, StepOutputs } from '../../core/steps.ts';
import { oneLine } from '../../core/text.ts';
import { takeTurn } from '../agents/take-turn.ts';
import { foldProblems } from '../memory/iteration.ts';
import { scribeView } from '../memory/orient.ts';
import { charterInForce } from '../store/charter.ts';
import { verbatimViewOf, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { diffBetween } from '../workspace/diff/review.ts';
import { latestAnswer, noteBadAnswer, quotedReport, type Reader } from './answer.ts';
import { checksText, metricText } from './check-results.ts';
import { scribeJobs } from './jobs.ts';
import { BUDGET, bullets, compose, quoted, retrySection, section } from './prompt.ts';
import instructions from './prompts/scribe.md';
import { lastSummary, recordInstructions } from './record-request.ts';
import { readerSandbox } from './sandbox-text.ts';

const read: Reader<ScribeAnswer> = (reply) => parseAnswer(reply, scribeAnswerSchema, 'title');

export async function scribeTurn(
  launch: Launch,
  call: StepInput<'scribeTurn'>,
  signal: AbortSignal,
): Promise<StepOutputs['scribeTurn']> {
  const n = call.iteration;
  const report = await takeTurn(
    launch,
    { role: 'scribe', problemWith: (reply) => read(reply).problems?.[0], call, prompt: () => scribePrompt(launch, n) },
    signal,
  );
  const problems = problemsOf(launch, n);
  if (problems.length > 0) noteBadAnswer(launch, n, 'scribe', problems);
  return { ...report, valid: problems.length === 0 };
}

/** The scribe's answer, if it parses. An invalid fold is corrected when it is written. */
export function scribeAnswer(launch: Launch, n: number): ScribeAnswer | undefined {
  return latestAnswer(launch, n, 'scribe', read)?.answer;
}

function problemsOf(launch: Launch, n: number): string[] {
  const { answer, problems = [] } = latestAnswer(launch, n, 'scribe', read) ?? {};
  // A fold that is not due is not used, so it is not worth a second turn.
  const folds = answer?.fold && iterationOf(viewOf(launch), n)?.ruled?.foldDue;
  return folds ? foldProblems(launch.dir, answer.fold).slice(0, 10) : problems;
}

async function scribePrompt(launch: Launch, n: number): Promise<string> {
  const view = verbatimViewOf(launch);
  const iteration = iterationOf(view, n);
  const { work, critic, ruled } = iteration ?? {};
  const diff = work && (await diffBetween(launch.dir, work.from, work.commit, BUDGET.scribeDiff));
  const foldDue = ruled?.foldDue ?? false;
  const charter = charterInForce(launch);
  const ruling = [
    `The verdict is ${ruled?.verdict}, and the outcome is ${ruled?.outcome}.`,
    critic?.reason && `The critic's reason: ${critic.reason}`,
    critic?.question && `The actor asked: ${critic.question} Decided for the owner: ${critic.decision || critic.reply}`,
    critic?.doing && `Next: ${critic.doing}`,
    critic?.fix_first && `The critic asks you to set this right: ${critic.fix_first}`,
    ...(ruled?.reasons ?? []),
  ];
  const criteria = view.criteria.map(
    ({ id, text, met }) =>
      `[${ruled?.criteria.some((change) => change.id === id) ? 'now ' : ''}${met ? 'met' : 'open'}: ${id}] ${oneLine(text, 200)}`,
  );
  return compose(
    `${instructions.trim()} ${recordInstructions(launch, foldDue)}`,
    readerSandbox(launch.config),
    section('The mission', quoted(charter.mission)),
    section('The done criteria', bullets(criteria)),
    section(
      'The memory',
      scribeView(launch.dir, BUDGET.memory, { criteria: charter.criteria.map(({ id }) => id) }, foldDue),
    ),
    lastSummary(view),
    section(`The actor's report, iteration ${n}`, quotedReport(launch, n)),
    section("The actor's diff", diff ? quoted(diff) : 'This turn changed nothing.'),
    section('The checks', checksText(iteration?.checks ?? [], view), iteration && metricText(iteration, view)),
    scribeJobs(view, n),
    section('The ruling', bullets(ruling)),
    retrySection(problemsOf(launch, n)),
  );
}
