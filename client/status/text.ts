import { accountLabel } from '../../core/chain.ts';
import { metricWords } from '../../core/journal/facts/metric.ts';
import { type Need, needsOf } from '../../core/journal/facts/needs.ts';
import { happeningNow } from '../../core/journal/facts/now.ts';
import {
  criteriaTally,
  endedIterations,
  isThreeRoles,
  iterationTally,
  mainReason,
  verdictOf,
  whyHeld,
} from '../../core/journal/facts/progress.ts';
import { pullRequestWords } from '../../core/journal/facts/pull-request.ts';
import { elapsedMs } from '../../core/journal/facts/spending.ts';
import { taskTally } from '../../core/journal/facts/tasks.ts';
import { waitingUndos } from '../../core/journal/facts/undos.ts';
import { missionBesideTitle } from '../../core/journal/facts/words.ts';
import { heldIterations } from '../../core/journal/select.ts';
import type { CriterionView, RunView } from '../../core/journal/view.ts';
import { formatPercent, formatSpan, oneLine, plural } from '../../core/text.ts';
import type { RunNow } from '../runs/find.ts';
import { OUTCOME_COLOURS, STATUS_COLOURS } from '../terminal/colours.ts';
import { wrap } from '../terminal/layout.ts';
import { type Span, styled } from '../terminal/output.ts';
import { jobLines } from './jobs.ts';
import { activeBlocks, blockWords, currentUsage, spentWords, stopConditions } from './phrases.ts';
import { taskLines } from './tasks.ts';

/** One paragraph beside a label. */
type Entry = Span[] | string | null | undefined | false;

const LABEL_WIDTH = 10;
const CRITERIA_SHOWN = 8;

/** The lines of `status`: what needs the user, then the goal, progress and blocks. */
export function statusLines(
  { view, status, base }: RunNow & { base?: string | null },
  tools: string[],
  now: number,
  width: number,
): Span[][] {
  const elapsed = formatSpan(elapsedMs(view, status, now));
  const asleep = view.asleepMs > 0 ? `, ${formatSpan(view.asleepMs)} of it asleep` : '';
  const unread = view.steering.filter(({ n }) => n === null).length;
  const last = endedIterations(view).at(-1);
  const tasks = taskLines(view, status, now, width - LABEL_WIDTH);
  const held = heldIterations(view);
  const rows: [string, Entry[]][] = [
    ['Run', [[styled('bold', view.run), ' is ', styled(STATUS_COLOURS[status], status), flowNote(view)]]],
    ['Goal', [[styled('bold', oneLine(view.goal.title, 200))], oneLine(missionBesideTitle(view.goal), 200)]],
    ['Now', [happeningNow(view, status, now), tools.slice(-1).map((tool) => styled('dim', oneLine(tool, 120)))]],
    ['Blocked', view.stopped ? [] : activeBlocks(view, now).map((b) => [styled('yellow', blockWords(b, now))])],
    ['Retrying', [view.fault?.count === 1 && `${view.fault.step}: ${oneLine(view.fault.message, 200)}`]],
    ['Jobs', jobLines(view, now, 2)],
    ['Criteria', [criteriaTally(view), ...criteria(view)]],
    [view.backlog ? 'Tasks' : 'Progress', [taskTally(view, status) ?? iterationTally(view), ...tasks]],
    [
      'Held',
      [
        held.length > 0 &&
          `${held
            .slice(-5)
            .map(({ n }) => `#${n}`)
            .join(', ')}: ${whyHeld(view)}`,
      ],
    ],
    ['PR', [oneLine(pullRequestWords(view) ?? '', 600)]],
    ['Metric', [metricWords(view)]],
    ['Last', view.backlog ? [] : lastIteration(view)],
    ['Next', [!view.stopped && oneLine(last?.critic?.doing ?? '', 200)]],
    ['Steering', [unread > 0 && `${plural(unread, 'message')} for the next ${view.stopped ? 'launch' : 'iteration'}`]],
    ['Undo', waitingUndos(view).map(({ n }) => `#${n}, once the work in flight has ended`)],
    ['Usage', view.stopped ? [] : usage(view, now)],
    ['Spent', [`${elapsed}${asleep}; ${spentWords(view)}`]],
    ['Stops', [!view.stopped && stops(view, now)]],
    ['Base', [base]],
    ['Where', [view.branch ? `${view.branch} in ${view.pushed ? view.repository : view.checkout}` : view.checkout]],
  ];
  return [
    ...needsOf(view, status, now).flatMap((need) => needLines(need, width)),
    ...rows.flatMap(([label, entries]) => labelled(styled('dim', label.padEnd(LABEL_WIDTH)), entries, width)),
  ];
}

function needLines({ text, command }: Need, width: number): Span[][] {
  const lines = labelled(styled(['bold', 'red'], 'Needs you'.padEnd(LABEL_WIDTH)), [text], width);
  return [...lines, ...(command ? [[' '.repeat(LABEL_WIDTH + 2), styled('bold', command)]] : []), []];
}

function labelled(label: Span, entries: Entry[], width: number): Span[][] {
  return entries
    .flatMap((entry) => (entry && entry.length > 0 ? wrap([entry].flat(), width - LABEL_WIDTH) : []))
    .map((line, at) => [at === 0 ? label : ' '.repeat(LABEL_WIDTH), ...line]);
}

function flowNote(view: RunView): string {
  if (view.task) return ` (a task of the backlog ${oneLine(view.task.run, 80)})`;
  return isThreeRoles(view) ? '' : ` (${view.flow})`;
}

/** A long list shows only the open ones. */
function criteria({ criteria }: RunView): Entry[] {
  const shown = criteria.length <= CRITERIA_SHOWN ? criteria : criteria.filter(({ met }) => !met);
  const more = shown.length - CRITERIA_SHOWN;
  return [
    ...shown
      .slice(0, CRITERIA_SHOWN)
      .map((each) => [each.met ? styled('green', '✓ ') : '○ ', oneLine(each.text, 140), ...remarkOn(each)]),
    more > 0 && [styled('dim', `and ${more} more that are open`)],
  ];
}

function remarkOn({ met, metIn, checked, heldOpen }: CriterionView): Span[] {
  if (heldOpen) return [styled('dim', ' (the critic holds it open)')];
  return met && checked && metIn === null ? [styled('dim', " (its check passed without this run's work)")] : [];
}

function lastIteration(view: RunView): Entry[] {
  const last = endedIterations(view).at(-1);
  if (!last) return [];
  const verdict = verdictOf(last);
  const outcome = last.outcome ? styled(OUTCOME_COLOURS[last.outcome], last.outcome) : 'ended';
  const why = (verdict !== 'continue' || last.outcome === 'held') && oneLine(mainReason(last), 200);
  return [
    [
      `#${last.n} `,
      outcome,
      last.revertedByUser ? ' by you' : verdict ? ` (${verdict})` : '',
      last.did && `: ${oneLine(last.did, 200)}`,
    ],
    why && [styled('dim', why)],
  ];
}

function usage(view: RunView, now: number): Entry[] {
  const readings = currentUsage(view, now);
  return [...new Set(readings.map(({ account }) => account))].map((account) => {
    const own = readings.filter((reading) => reading.account === account);
    return `${accountLabel({ harness: own[0]?.harness ?? '', account })}: ${own.map(({ window, fraction }) => `${window} ${formatPercent(fraction)}`).join(', ')}`;
  });
}

function stops(view: RunView, now: number): string {
  const conditions = stopConditions(view, now);
  return conditions.join(', or ') || 'only on "ouroboros stop"';
}
