import type { ScribeAnswer } from '../../core/answers.ts';
import type { Ruled } from '../../core/journal/events.ts';
import { heldIterations, iterationOf } from '../../core/journal/select.ts';
import type { IterationView } from '../../core/journal/view.ts';
import { fixedIn } from '../../core/loop/actor-report.ts';
import { forcesReject } from '../../core/loop/finding.ts';
import { median } from '../../core/loop/metric.ts';
import { rulesScribe } from '../../core/loop/rules-scribe.ts';
import { redact, redactFields } from '../../core/redact.ts';
import type { StepInput, StepOutputs } from '../../core/steps.ts';
import { oneLine } from '../../core/text.ts';
import type { Narrative } from '../memory/build-record.ts';
import { FAILURE_PREFIX } from '../memory/format/record.ts';
import { recordIteration } from '../memory/iteration.ts';
import { reportOf } from '../roles/answer.ts';
import { criticRecord } from '../roles/critic.ts';
import { paragraphs } from '../roles/prompt.ts';
import { scribeAnswer } from '../roles/scribe.ts';
import { charterInForce } from '../store/charter.ts';
import { knownSecrets } from '../store/environment.ts';
import { note, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { writeAndCommit } from './commit-own-files.ts';

/** Writes the iteration's one record, and the fold if one is due, commits them, and ends the iteration. */
export async function record(launch: Launch, { iteration: n }: StepInput<'record'>): Promise<StepOutputs['record']> {
  const iteration = iterationOf(viewOf(launch), n);
  const ruled = iteration?.ruled;
  if (!iteration || !ruled) throw new Error(`Iteration ${n} has no ruling to record.`);
  // Held work has its record already. Its review needs another only if it changes what the memory says.
  const isReview = iteration.launch !== launch.id;
  const isNews = failureOf(iteration, ruled) || ruled.criteria.length > 0 || settlesFix(launch, iteration, ruled);
  if (isReview && !isNews) return { frontierMoved: false };

  const given = scribeAnswer(launch, n) ?? criticRecord(launch, n);
  const secrets = knownSecrets(launch.runId);
  const answer = given ? redactFields(given, secrets) : rulesScribe(iteration, redact(reportOf(launch, n), secrets));
  const written = await writeAndCommit(launch, { iteration: n, step: 'record' }, (provenance) => {
    const narrative = narrativeOf(launch, iteration, ruled, answer);
    const result = recordIteration(launch.dir, {
      ...narrative,
      ...provenance,
      key: `${launch.id}/${n}`,
      foldDue: ruled.foldDue,
      fold: answer.fold,
    });
    return { ...result, subject: oneLine(`Record ${result.record}: ${result.title}`, 72) };
  });
  const { record, title, fold, frontierMoved } = written;
  const { summary, figures } = answer;
  note(
    launch,
    { type: 'recorded', n, record, title, by: given ? 'agent' : 'rules', fold, summary, figures },
    `${n}/recorded`,
  );
  note(launch, { type: 'iteration_ended', n }, `${n}/ended`);
  return { frontierMoved };
}

/** The scribe's text, plus the facts that the loop verified itself. */
function narrativeOf(launch: Launch, iteration: IterationView, ruled: Ruled, answer: ScribeAnswer): Narrative {
  const { criteria } = charterInForce(launch);
  const steering = viewOf(launch).steering.filter(({ n }) => n === iteration.n);
  const failure = failureOf(iteration, ruled);
  const { abandoned, machine, withdraws } = answer;
  const isShelved = ruled.findings.some(({ kind }) => kind === 'shelved');
  // The rules scribe's result only repeats the critic's reason.
  const result = failure && answer.result.endsWith(failure.reason) ? '' : answer.result;
  const restore = ruled.restore && `\`${ruled.restore}\` brings the work back.`;
  return {
    ...answer,
    why: paragraphs(answer.why, ...steering.map(({ text }) => `The owner steered: ${text}`)),
    method: paragraphs(answer.method, facts(iteration, ruled), failure?.kind !== 'fix' && restore),
    result: paragraphs(failure?.kind === 'fix' && restore, result),
    failure,
    lessons: { abandoned, machine, withdraws: [...withdraws, ...disproved(launch, ruled)] },
    settled: settledRecords(launch, iteration, ruled),
    shelved: isShelved ? { title: answer.title, reason: failure?.reason ?? '' } : null,
    criteria: ruled.criteria.map((change) => ({
      ...change,
      text: criteria.find(({ id }) => id === change.id)?.text ?? '',
    })),
    criterionIds: criteria.map(({ id }) => id),
  };
}

/** A reject that 0.1.0 ruled on, or that a stop cut short, has no lesson, and counts as a dead end. */
function failureOf(
  { critic, merge }: IterationView,
  { verdict, findings, reasons, lesson }: Ruled,
): Narrative['failure'] {
  // The loop tries a merge again by itself, so the memory must neither forbid it nor ask for it.
  if (merge || (verdict !== 'reject' && verdict !== 'revise')) return null;
  const objects = critic?.verdict === 'reject' || critic?.verdict === 'revise';
  const isForced = findings.some((finding) => forcesReject(finding) || finding.kind === 'unfixed');
  const reason = [objects && critic.reason, ...(isForced || !objects ? reasons : [])].filter(Boolean).join(' ');
  return { kind: lesson === 'fix_and_resubmit' ? 'fix' : 'dead_end', reason: reason || 'The critic rejected it.' };
}

/** The records of held work that this ruling decides or asks to fix again, and those that a kept change says it fixes. */
function settledRecords(launch: Launch, { n, outcome }: IterationView, { alongWith, verdict }: Ruled): string[] {
  const view = viewOf(launch);
  const askedAgain = verdict === 'revise' ? heldIterations(view).map((held) => held.n) : [];
  // Iteration `n` has a record already when this is the review of its held work.
  const records = [...new Set([...alongWith, ...askedAgain, n])].flatMap(
    (each) => iterationOf(view, each)?.record?.id ?? [],
  );
  return [...records, ...(outcome === 'kept' ? fixedIn(reportOf(launch, n)) : [])];
}

function settlesFix(launch: Launch, { n }: IterationView, { alongWith }: Ruled): boolean {
  const view = viewOf(launch);
  return [...alongWith, n].some((each) => iterationOf(view, each)?.record?.title.startsWith(FAILURE_PREFIX.fix));
}

/** A failure is disproved when the very same patch is kept later. */
function disproved(launch: Launch, { findings, outcome }: Ruled): [record: string, evidence: string][] {
  return findings.flatMap((finding): [string, string][] => {
    const record = finding.kind === 'rejected_patch' && iterationOf(viewOf(launch), finding.iteration)?.record;
    return record && outcome === 'kept' ? [[record.id, 'the same change has now been kept']] : [];
  });
}

function facts({ n, checks, metric }: IterationView, { verdict, outcome, reasons }: Ruled): string {
  const red = checks.filter(({ status }) => status !== 'passed').map(({ name, status }) => `${name} (${status})`);
  return [
    `Iteration ${n}: ${verdict ?? 'not reviewed'}, ${outcome}.`,
    checks.length > 0 && (red.length > 0 ? `Checks not passing: ${red.join(', ')}.` : 'Every check passed.'),
    metric && `Metric: ${median(metric.values)}.`,
    ...reasons,
  ]
    .filter(Boolean)
    .join(' ');
}
