import type { MetricConfig } from '../../core/config/checks.ts';
import type { CheckEntry, MetricEntry } from '../../core/journal/events.ts';
import { isRunDue } from '../../core/journal/facts/checks.ts';
import { isNoisy } from '../../core/journal/facts/metric.ts';
import { heldIterations, iterationOf } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import type { Evidence } from '../../core/loop/check-state.ts';
import { pendingOf } from '../../core/loop/pending.ts';
import type { StepInput } from '../../core/steps.ts';
import { oneLine, plural } from '../../core/text.ts';
import { isNoted, note, notice, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { lastUserCommit, loopHead } from '../workspace/commit.ts';
import { Workspace } from '../workspace/workspace.ts';
import { bestTree, type Control, controlsFor } from './controls.ts';
import { type Check, checksOf } from './list.ts';
import { type Comparison, compare, type Meter, meterFor, NO_COMPARISON, readBaseline } from './measure.ts';
import { runnerFor } from './runner.ts';
import { entryOf, type Tested, type Trial, testOnce, testTwice, testWithControl } from './test-check.ts';

interface Round extends StepInput<'runChecks'>, Trial {
  workspace: Workspace;
  view: RunView;
  /** The results so far. */
  tested: Tested[];
}

const SKIPPED = 'It was not run, because it keeps timing out.';
const CRITERIA_NAMED = 5;

/** Runs every check, and measures the metric. What they write into the tree is undone. */
export async function runChecks(launch: Launch, input: StepInput<'runChecks'>, signal: AbortSignal): Promise<Evidence> {
  const { iteration: n, call, baseline } = input;
  const key = `${launch.id}/${n}-checks-${call}`;
  const workspace = new Workspace(launch);
  const view = viewOf(launch);
  let known: Promise<Control[]> | undefined;
  const controls = (): Promise<Control[]> => (known ??= controlsFor(workspace.checkout, view, n));
  const round: Round = {
    ...input,
    workspace,
    view,
    run: runnerFor(workspace, key, n, signal),
    // A baseline that included work in doubt would excuse what that work broke, and close the criteria that it meets.
    tree: (baseline && pendingOf(view) && (await controls()).at(-1)?.tree) || null,
    controls,
    tested: [],
  };

  note(launch, { type: 'checking' }, `${key}/started`);
  let metric: MetricEntry | null = null;
  for (const check of checksOf(launch)) {
    if (check.kind === 'metric' && launch.config.metric) metric = await measure(check, launch.config.metric, round);
    else await test(check, round);
  }
  const checks = round.tested.map(({ entry }) => entry);
  if (baseline && !isNoted(launch, key)) noteAlreadyMet(launch, view, checks);
  note(launch, { type: 'checked', n, baseline, checks, metric }, key);
  await workspace.leave();
  return {
    results: checks.map(({ id, kind, status, control, skipped }) => ({
      id,
      kind,
      status,
      ...(control && { control }),
      ...(skipped && { skipped }),
    })),
    metric: metric && { id: metric.id, values: metric.values, control: metric.control, direction: metric.direction },
    blamesHeld: round.tested.some(({ blamesHeld }) => blamesHeld) || mayBeHeldWorksLoss(view, n, metric),
  };
}

async function test(check: Check, round: Round): Promise<CheckEntry> {
  const { baseline, guarded, view, iteration, forDone } = round;
  const hasPassed = guarded.includes(check.id);
  let tested: Tested;
  if (!baseline && !isRunDue(view, check.id, iteration, forDone && check.kind === 'criterion')) {
    const entry = entryOf(check, { status: 'timeout', ms: 0, output: SKIPPED });
    tested = { entry: { ...entry, control: hasPassed ? 'timeout' : null, skipped: true }, blamesHeld: false };
  } else if (check.kind === 'criterion') tested = await (hasPassed ? testTwice : testOnce)(check, round);
  else if (baseline) tested = await testTwice(check, round);
  else tested = await (hasPassed ? testWithControl : testOnce)(check, round);
  // What the base has broken is no reason to hold its merge.
  if (iterationOf(view, iteration)?.merge && tested.entry.control !== 'passed') tested.entry.control = null;
  round.tested.push(tested);
  return tested.entry;
}

async function measure(check: Check, config: MetricConfig, round: Round): Promise<MetricEntry | null> {
  const { workspace, baseline, resetsBest, tree } = round;
  const meter = meterFor(round.run, config);
  if ((await test(check, { ...round, run: meter.run })).status !== 'passed') return null;

  if (baseline && resetsBest && config.margin === null) await readBaseline(check, meter, tree);
  // A merge brings in the base's changes, which are no actor's gain or loss.
  const isNewStart = baseline || iterationOf(round.view, round.iteration)?.merge;
  const comparison = isNewStart ? NO_COMPARISON : await compareWithBest(check, config, meter, round);
  // With nothing that it could be compared with, as when the command has only now begun to work, it is the first best.
  const isBest = baseline ? resetsBest : comparison.direction === 'better' || comparison.direction === null;
  const { checkout } = workspace;
  const best = isBest ? { tree: tree ?? (await loopHead(checkout)), userCommit: await lastUserCommit(checkout) } : null;
  return { id: check.id, values: meter.readingsOf(tree), ...comparison, best };
}

async function compareWithBest(
  check: Check,
  { goal, margin }: MetricConfig,
  meter: Meter,
  round: Round,
): Promise<Comparison> {
  const { workspace, view, tested } = round;
  const [withoutChange] = await round.controls();
  // Readings are not spent on a change that a check has already ruled out.
  const isRuledOut = tested.some(({ entry }) => entry.status !== 'passed' && entry.control === 'passed');
  if (!withoutChange || isRuledOut) return NO_COMPARISON;
  const rules = { goal, margin, noisy: isNoisy(view, check.id) };
  const best = await bestTree(workspace.checkout, view, check.id);
  const comparison = best ? await compare(check, meter, best, rules) : NO_COMPARISON;
  return comparison.direction ? comparison : compare(check, meter, withoutChange.tree, rules);
}

/** The held work may be why the metric falls short, unless it was compared by itself and was no worse. */
function mayBeHeldWorksLoss(view: RunView, n: number, metric: MetricEntry | null): boolean {
  const last = heldIterations(view).findLast((held) => held.n !== n);
  if (!last || !metric?.direction || metric.direction === 'better') return false;
  return !last.metric?.direction || last.metric.direction === 'worse' || last.metric.direction === metric.direction;
}

/** A check that passes before any work may be too weak to show what its criterion asks for. */
function noteAlreadyMet(launch: Launch, { iterations, criteria }: RunView, checks: CheckEntry[]): void {
  if (iterations.some(({ work }) => work)) return;
  const passed = new Set(checks.filter(({ status }) => status === 'passed').map(({ id }) => id));
  const already = criteria.filter(({ id, met }) => !met && passed.has(id));
  if (already.length === 0) return;
  const named = already.slice(0, CRITERIA_NAMED).map(({ text }) => `"${oneLine(text, 100)}"`);
  const more = already.length > named.length ? `, and ${already.length - named.length} more` : '';
  const text = `Before any work, the check already passes for ${plural(already.length, 'criterion', 'criteria')}: ${named.join(', ')}${more}. That counts as met. If work is still needed there, make the check stricter.`;
  notice(launch, 0, { kind: 'already_met', text });
}
