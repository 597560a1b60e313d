import * as z from 'zod';
import { type CriticAnswer, criticAnswerSchema, type ScribeAnswer, scribeAnswerSchema } from '../../core/answers.ts';
import { decisionsOf } from '../../core/journal/facts/decisions.ts';
import { isForJob } from '../../core/journal/facts/jobs.ts';
import { handedOffBy } from '../../core/journal/facts/merges.ts';
import { pushesIn } from '../../core/journal/facts/pushes.ts';
import { heldIterations, iterationOf, lastTurn } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { describeFinding } from '../../core/loop/describe-finding.ts';
import { rulesCritic as judgeByRules } from '../../core/loop/rules-critic.ts';
import type { Opinion } from '../../core/loop/ruling.ts';
import { parseAnswer } from '../../core/parse-answer.ts';
import type { StepInput, StepOutputs } from '../../core/steps.ts';
import { clip, oneLine, plural } from '../../core/text.ts';
import { takeTurn } from '../agents/take-turn.ts';
import { isFoldDue } from '../memory/fold/due.ts';
import { criticView, scribeView } from '../memory/orient.ts';
import { charterInForce } from '../store/charter.ts';
import { note, notice, verbatimViewOf, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { describeChanges } from '../workspace/diff/review.ts';
import { Workspace } from '../workspace/workspace.ts';
import { latestAnswer, noteBadAnswer, quotedReport, type Reader, reportOf } from './answer.ts';
import { charterText } from './charter-text.ts';
import { checksText, latestChecksText, metricText } from './check-results.ts';
import { criticFeedback } from './feedback.ts';
import { criticJobs } from './jobs.ts';
import { mergeReview } from './merge-unit.ts';
import {
  BUDGET,
  bullets,
  checkoutNotices,
  compose,
  EXHAUSTION,
  enforcedRules,
  paragraphs,
  quoted,
  retrySection,
  section,
} from './prompt.ts';
import instructions from './prompts/critic.md';
import { lastSummary, recordInstructions } from './record-request.ts';
import { readerSandbox } from './sandbox-text.ts';
import { actorSteering, criticSteering } from './steering.ts';
import { undoSection } from './undone-work.ts';

type Input = StepInput<'criticTurn'>;

const ITERATIONS_SHOWN = 10;
const DECISIONS_SHOWN = 10;

const read: Reader<CriticAnswer> = (reply) => {
  const whole = parseAnswer(reply, criticAnswerSchema, 'verdict');
  // The record is asked for last, so the verdict can be read even when the record is cut off or is not JSON.
  const record = [...reply.matchAll(/"record"\s*:/g)].at(-1);
  if (whole.answer || !record) return whole;
  const withoutRecord = parseAnswer(`${reply.slice(0, record.index)}}`, criticAnswerSchema, 'verdict');
  return withoutRecord.answer ? withoutRecord : whole;
};

const readRecord: Reader<{ record: ScribeAnswer }> = (reply) =>
  parseAnswer(reply, z.object({ record: scribeAnswerSchema }), 'record');

/** Under `scribe: critic`, the record that came with the critic's verdict, if it is usable. */
export function criticRecord(launch: Launch, n: number): ScribeAnswer | undefined {
  const { critic, ruled } = iterationOf(viewOf(launch), n) ?? {};
  if (launch.config.scribe !== 'critic' || critic?.by !== 'agent') return undefined;
  const { answer, problems = [] } = latestAnswer(launch, n, 'critic', readRecord) ?? {};
  if (!answer) {
    const text = `The critic's record could not be used, so the rules wrote one. ${problems.slice(0, 3).join(' ')}`;
    notice(launch, n, { kind: 'bad_answer', text });
    return undefined;
  }
  // An overruled critic has described claims and a run that did not come about.
  return critic.verdict === ruled?.verdict
    ? answer.record
    : { ...answer.record, fold: null, summary: '', withdraws: [] };
}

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
  const answer = judgeByRules(
    reportOf(launch, n),
    Boolean(iterationOf(view, n)?.work),
    view.criteria,
    isForJob(view, n),
  );
  const by = launch.chains.critic.length > 0 ? 'stand_in' : 'rules';
  return noteOpinion(launch, n, by, { ...answer, ...repeatedRequest(launch, n) });
}

/** An actor that failed before it did anything has not used its instructions, so the next one gets the same. */
function repeatedRequest(launch: Launch, n: number): Partial<CriticAnswer> {
  const view = verbatimViewOf(launch);
  const iteration = iterationOf(view, n);
  const end = lastTurn(iteration, 'actor')?.end;
  if (iteration?.work || end?.ending !== 'error') return {};
  const { decision, reply: unit } = iterationOf(view, n - 1)?.critic ?? {};
  const reply = paragraphs(decision && `Decided for the owner: ${decision}`, unit, actorSteering(launch, view, n));
  return {
    verdict: 'stuck',
    question: '',
    decision: '',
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
  const unreviewed = [...heldIterations(viewOf(launch)).map((each) => each.n), n];
  const changes = await describeChanges(new Workspace(launch).checkout, BUDGET.criticDiff, unreviewed);
  const weakened = changes.weakenedTests.slice(0, 20);
  if (weakened.length > 0)
    notice(launch, n, {
      kind: 'weakened_tests',
      text: clip(`Tests were deleted or skipped: ${weakened.join('; ')}`, 600),
    });
  const view = verbatimViewOf(launch);
  const charter = charterInForce(launch);
  const iteration = iterationOf(view, n);
  const told = { criteria: charter.criteria.map(({ id }) => id) };
  const writesRecord = launch.config.scribe === 'critic';
  const foldDue = writesRecord && (isFoldDue(launch) || checkMovesCriterion(view, n));
  const memory = writesRecord
    ? scribeView(launch.dir, BUDGET.memory, told, foldDue)
    : criticView(launch.dir, BUDGET.frontier, told);
  return compose(
    instructions,
    writesRecord && `The last key is \`record\`, an object for the memory. ${recordInstructions(launch, foldDue)}`,
    section('What the loop enforces, whatever you say', bullets(enforcedRules(launch.config))),
    readerSandbox(launch.config),
    section('The charter, with the criteria as this turn began', quoted(charterText(charter, view.criteria))),
    section('Once every criterion is met', mayBeDone(view, n) && EXHAUSTION[charter.exhaustion]),
    section('The memory', memory),
    writesRecord && lastSummary(view),
    section('Earlier iterations', bullets(history(view, n))),
    section('Your decisions for the owner', bullets(decisions(view, n))),
    undoSection(view, n - 1),
    criticSteering(view),
    section(
      'What the actor was asked',
      iteration?.merge ? mergeReview(view, n, iteration.merge) : clip(handedOffBy(view, n)?.critic?.reply ?? '', 2000),
    ),
    criticFeedback(launch, view, n),
    section(`The actor's report, iteration ${n}`, quotedReport(launch, n)),
    criticJobs(launch, view, n),
    section("The actor's diff", ...scopeOfDiff(view, n, changes.mixed), !changes.empty && quoted(changes.text)),
    section(
      'Tests that this diff deletes or skips',
      bullets(weakened),
      weakened.length > 0 && 'Find out whether each is justified.',
    ),
    iteration?.checks.length
      ? section('The checks, after this turn', checksText(iteration.checks, view), metricText(iteration, view))
      : section('The checks, from before this turn', latestChecksText(view, n)),
    checkoutNotices(view, n, !changes.mixed && 'They are not in the diff above, and are not yours to judge.'),
    section(
      'What the loop has established',
      bullets([
        ...findings.map((finding) => describeFinding(finding, view)),
        ...pushesIn(view, n),
        counters.noProduct > 1 && `The ${counters.noProduct} iterations before this one kept no product change.`,
        counters.noFrontier > 1 && `The ${counters.noFrontier} iterations before this one moved no criterion or claim.`,
      ]),
    ),
    retrySection(latestAnswer(launch, n, 'critic', read)?.problems ?? []),
  );
}

/** A fold follows any change to a criterion, and this one can be foreseen. */
function checkMovesCriterion(view: RunView, n: number): boolean {
  const checks = iterationOf(view, n)?.checks ?? [];
  return view.criteria.some(({ id, met }) =>
    checks.some((check) => check.id === id && (check.status === 'passed') !== met),
  );
}

/** No criterion is sure to stay open. Without new results, a failing check is run again before "done" is refused. */
function mayBeDone(view: RunView, n: number): boolean {
  const checks = iterationOf(view, n)?.checks ?? [];
  return !checks.some(({ kind, status }) => kind === 'criterion' && status !== 'passed');
}

/** Whose changes the diff has, and which of them a reject would undo. */
function scopeOfDiff(view: RunView, n: number, mixed: boolean): (string | false)[] {
  const iteration = iterationOf(view, n);
  const held = heldIterations(view).filter((each) => each.n !== n);
  const names = held.slice(-20).map((each) => `#${each.n}`);
  const work = iteration?.work;
  const reach =
    work && iteration.endedAt === null
      ? "A `reject` undoes this turn's change alone, so for a defect in the held work, say `revise`."
      : 'A reject is of all of it.';
  return [
    held.length > 0 &&
      `It includes held work that no critic has passed (${names.join(', ')}). If you keep this turn, you keep that too. ${reach}`,
    mixed && "The owner edited the same lines, so it includes the owner's edits, which are no ground for a reject.",
    work
      ? (mixed || held.length > 0) &&
        `This turn changed ${plural(work.fileCount, 'file')}: ${clip(work.files.join(', '), 2000)}`
      : iteration?.merge
        ? "This turn kept this branch's side of every conflict."
        : 'This turn changed nothing.',
  ];
}

/** The reason for a failure is in the memory. */
function history({ iterations }: RunView, before: number): string[] {
  return iterations
    .slice(-ITERATIONS_SHOWN - 1)
    .filter(({ n }) => n < before)
    .map(({ n, ruled, outcome, critic, did }) => {
      const isWarning = ['stuck', 'looping', 'done_rejected'].includes(critic?.verdict ?? '');
      const reason = isWarning && critic?.reason ? `. ${oneLine(critic.reason, 200)}` : '';
      return `#${n} ${ruled?.verdict ?? 'unreviewed'}, ${outcome}: ${oneLine(did, 100)}${reason}`;
    });
}

function decisions(view: RunView, before: number): string[] {
  return decisionsOf(view)
    .filter(({ n }) => n < before)
    .slice(-DECISIONS_SHOWN)
    .map(({ n, question, answer }) => `#${n} ${oneLine(question, 200)} You said: ${oneLine(answer, 500)}`);
}
