import type { ScribeAnswer } from '../../core/answers.ts';
import type { Ruled } from '../../core/journal/events.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { IterationView } from '../../core/journal/view.ts';
import { forcesReject } from '../../core/loop/finding.ts';
import { rulesScribe } from '../../core/loop/rules-scribe.ts';
import { redact, redactFields } from '../../core/redact.ts';
import type { StepInput, StepOutputs } from '../../core/steps.ts';
import { oneLine } from '../../core/text.ts';
import type { Narrative } from '../memory/build-record.ts';
import { recordIteration } from '../memory/iteration.ts';
import { reportOf } from '../roles/answer.ts';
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
  if (isReview && ruled.verdict !== 'reject' && ruled.criteria.length === 0) return { frontierMoved: false };

  const given = scribeAnswer(launch, n);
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
  const reason = ruled.findings.some(forcesReject)
    ? ruled.reasons.join(' ')
    : iteration.critic?.reason || 'The critic rejected it.';
  return {
    ...answer,
    why: paragraphs(answer.why, ...steering.map(({ text }) => `The owner steered: ${text}`)),
    result: paragraphs(answer.result, facts(iteration, ruled)),
    deadEnd: ruled.verdict === 'reject' ? { reason } : null,
    shelved: ruled.findings.some(({ kind }) => kind === 'shelved') ? { title: answer.title, reason } : null,
    criteria: ruled.criteria.map((change) => ({
      ...change,
      text: criteria.find(({ id }) => id === change.id)?.text ?? '',
    })),
    criterionIds: criteria.map(({ id }) => id),
  };
}

function facts({ n, checks, metric }: IterationView, { verdict, outcome, reasons }: Ruled): string {
  const red = checks.filter(({ status }) => status !== 'passed').map(({ name, status }) => `${name} (${status})`);
  return [
    `Iteration ${n}: ${verdict ?? 'not reviewed'}, ${outcome}.`,
    checks.length > 0 && (red.length > 0 ? `Checks not passing: ${red.join(', ')}.` : 'Every check passed.'),
    metric && `Metric: ${metric.values[0]}.`,
    ...reasons,
  ]
    .filter(Boolean)
    .join(' ');
}
