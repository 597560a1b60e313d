import { decisionsOf } from '../journal/digest/decisions.ts';
import { needsOf } from '../journal/digest/needs.ts';
import { happeningNow } from '../journal/digest/now.ts';
import { criteriaTally, endedIterations, iterationTally, metricWords } from '../journal/digest/progress.ts';
import { elapsedMs } from '../journal/digest/spending.ts';
import { formatCount, formatPercent, STOP_WORDS } from '../journal/digest/words.ts';
import { isLong } from '../limits/block.ts';
import { commandLine } from '../shell.ts';
import { formatSpan, oneLine, plural } from '../text.ts';
import { isLimit, limitLine, needLine } from './conditions.ts';
import { type Message, messageAbout, type Sight } from './message.ts';

const LATEST = 3;

/** How the run stands, the most pressing first, since a short message loses its end. A stopped run's says why. */
export function digestOf({ view, status, now }: Sight): Message {
  const { stopped } = view;
  const metric = metricWords(view);
  const decisions = decisionsOf(view).length;
  const usage = view.usage
    .filter((reading) => isLong(reading) && (reading.resetsAt ?? Infinity) > now)
    .map(({ harness, window, fraction }) => `${harness} ${window} at ${formatPercent(fraction)}`);
  const spent = [formatSpan(elapsedMs(view, status, now)), `${formatCount(view.outputTokens)} output tokens`, ...usage];
  const latest = endedIterations(view).slice(-LATEST).reverse();
  const headline = stopped ? `stopped ${STOP_WORDS[stopped.reason]}` : 'digest';
  return messageAbout(view, stopped ? 'stopped' : 'digest', headline, [
    ...needsOf(view, status, now).map(needLine),
    oneLine(view.goal.title, 120),
    [iterationTally(view), criteriaTally(view)].filter(Boolean).join('; '),
    metric && `Metric: ${metric}`,
    stopped ? null : `Now: ${happeningNow(view, status, now)}`,
    ...view.blocks.filter((block) => !stopped && isLimit(block, now)).map((block) => limitLine(block, now)),
    decisions > 0 ? `${plural(decisions, 'decision')} made for you` : null,
    `Spent: ${spent.join(', ')}`,
    ...latest.map(({ n, outcome, did }) => `#${n} ${[outcome, oneLine(did, 120)].filter(Boolean).join(': ')}`),
    stopped && `More: ${commandLine('ouroboros', 'report', view.run)}`,
  ]);
}
