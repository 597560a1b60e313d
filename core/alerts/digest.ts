import { accountLabel } from '../chain.ts';
import { decisionsOf } from '../journal/facts/decisions.ts';
import { metricWords } from '../journal/facts/metric.ts';
import { needsOf } from '../journal/facts/needs.ts';
import { happeningNow } from '../journal/facts/now.ts';
import { criteriaTally, endedIterations, iterationTally } from '../journal/facts/progress.ts';
import { pullRequestLine } from '../journal/facts/pull-request.ts';
import { elapsedMs } from '../journal/facts/spending.ts';
import { taskTally } from '../journal/facts/tasks.ts';
import { STOP_WORDS } from '../journal/facts/words.ts';
import { isLong } from '../limits/block.ts';
import { commandLine } from '../shell.ts';
import { formatCount, formatPercent, formatSpan, oneLine, plural } from '../text.ts';
import { isLimit, limitLine, needLine } from './conditions.ts';
import { failedTasks, failureLines } from './failed-tasks.ts';
import { type AlertContext, type Message, messageAbout } from './message.ts';

const LATEST = 3;

/** The run's status, most urgent first, since a message may be truncated. */
export function digestOf({ view, status, now }: AlertContext): Message {
  const { stopped } = view;
  const metric = metricWords(view);
  const decisions = view.backlog ? 0 : decisionsOf(view).length;
  const usage = view.usage
    .filter((reading) => isLong(reading) && (reading.resetsAt ?? Infinity) > now)
    .map((reading) => `${accountLabel(reading)} ${reading.window} at ${formatPercent(reading.fraction)}`);
  const spent = [formatSpan(elapsedMs(view, status, now)), `${formatCount(view.outputTokens)} output tokens`, ...usage];
  const latest = (view.backlog ? [] : endedIterations(view)).slice(-LATEST).reverse();
  const headline = stopped ? `stopped ${STOP_WORDS[stopped.reason]}` : 'digest';
  return messageAbout(view, stopped ? 'stopped' : 'digest', headline, [
    ...needsOf(view, status, now).map(needLine),
    oneLine(view.goal.title, 120),
    [taskTally(view, status) ?? iterationTally(view), criteriaTally(view)].filter(Boolean).join('; '),
    ...failureLines(failedTasks(view)),
    pullRequestLine(view),
    metric && `Metric: ${metric}`,
    stopped ? null : `Now: ${happeningNow(view, status, now)}`,
    ...view.blocks.filter((block) => !stopped && isLimit(block, now)).map((block) => limitLine(block, now)),
    decisions > 0 ? `${plural(decisions, 'decision')} made for you` : null,
    `Spent: ${spent.join(', ')}`,
    ...latest.map(({ n, outcome, did }) => `#${n} ${[outcome, oneLine(did, 120)].filter(Boolean).join(': ')}`),
    stopped && `More: ${commandLine('ouroboros', 'report', view.run)}`,
  ]);
}
