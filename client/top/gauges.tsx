import { Text } from 'ink';
import type { ReactNode } from 'react';
import { accountLabel } from '../../core/chain.ts';
import { metricWords } from '../../core/journal/facts/metric.ts';
import { criteriaTally, endedIterations } from '../../core/journal/facts/progress.ts';
import { pullRequestWords } from '../../core/journal/facts/pull-request.ts';
import { taskCount } from '../../core/journal/facts/tasks.ts';
import { formatPercent, formatSpan, oneLine } from '../../core/text.ts';
import { currentUsage } from '../status/phrases.ts';
import { formatMoment } from '../terminal/clock.ts';
import type { Colour } from '../terminal/colours.ts';
import { type Frame, Row, Rule } from './parts.tsx';

interface Gauge {
  label: string;
  fraction: number;
  words: string;
  colour: Colour;
}

/** On a screen of this many rows the criteria are listed too. */
const TALL = 34;

export function Gauges(frame: Frame): ReactNode {
  const { view, columns, rows } = frame;
  const gauges = [...progress(frame), ...usage(frame)];
  const metric = metricWords(view);
  const pull = pullRequestWords(view);
  if (gauges.length === 0 && !metric && !pull) return null;
  const labelWidth = Math.max(6, ...gauges.map(({ label }) => label.length)) + 2;
  const barWidth = Math.max(5, Math.min(40, Math.floor(columns / 4)));
  const criteria = view.criteria.toSorted((a, b) => Number(a.met) - Number(b.met)).slice(0, rows < TALL ? 0 : rows / 6);
  return (
    <>
      <Rule title="Progress and usage" columns={columns} />
      {gauges.map(({ label, fraction, words, colour }) => {
        const filled = Math.round(Math.max(0, Math.min(1, fraction)) * barWidth);
        return (
          <Row key={label + words}>
            {label.padEnd(labelWidth)}
            <Text color={colour}>{'█'.repeat(filled)}</Text>
            <Text dimColor>{'░'.repeat(barWidth - filled)}</Text> {words}
          </Row>
        );
      })}
      {metric && <Row>{'Metric'.padEnd(labelWidth) + metric}</Row>}
      {pull && <Row>{'PR'.padEnd(labelWidth) + oneLine(pull, 300)}</Row>}
      {criteria.length > 0 && <Rule title="Criteria" columns={columns} />}
      {criteria.map(({ id, met, text }) => (
        <Row key={id}>
          {met ? <Text color="green">✓</Text> : '○'} {oneLine(text, 300)}
        </Row>
      ))}
    </>
  );
}

function progress({ view, now }: Frame): Gauge[] {
  const { deadline, max_iterations: most } = view.stops;
  const gauges: Gauge[] = [];
  const criteria = criteriaTally(view);
  if (criteria) {
    const fraction = view.criteria.filter(({ met }) => met).length / view.criteria.length;
    gauges.push({ label: 'Done', fraction, words: criteria, colour: 'green' });
  }
  if (view.backlog) {
    const [{ done }, all] = [view.backlog.counts, taskCount(view)];
    gauges.push({ label: 'Done', fraction: done / Math.max(1, all), words: `${done} of ${all}`, colour: 'green' });
  }
  if (deadline && !view.stopped) {
    const words = `${formatSpan(deadline.at - now)} left, until ${formatMoment(deadline.at, now)}`;
    const fraction = (now - view.launchedAt) / Math.max(1, deadline.at - view.launchedAt);
    gauges.push({ label: 'Time', fraction, words, colour: 'cyan' });
  }
  const ended = endedIterations(view);
  // A snapshot may have left out some of this launch's iterations, and then their number is not known.
  if (most !== null && (view.backlog || view.omitted === 0 || ended[0]?.launch !== view.launch)) {
    const count = view.backlog?.worked ?? ended.filter(({ launch }) => launch === view.launch).length;
    gauges.push({ label: 'Iterations', fraction: count / most, words: `${count} of ${most}`, colour: 'cyan' });
  }
  return gauges;
}

function usage({ view, now }: Frame): Gauge[] {
  return currentUsage(view, now).map(({ harness, account, window, fraction, share, resetsAt }) => {
    // A share summed over resets says nothing about the current window.
    const own = share <= fraction ? `, ${formatPercent(share)} in this run` : '';
    const reset = resetsAt === null ? '' : `, resets in ${formatSpan(resetsAt - now)}`;
    const colour = fraction >= 0.9 ? 'red' : fraction >= 0.75 ? 'yellow' : 'cyan';
    return {
      label: oneLine(`${oneLine(accountLabel({ harness, account }), 23 - window.length)} ${window}`, 24),
      fraction,
      words: formatPercent(fraction) + own + reset,
      colour,
    };
  });
}
