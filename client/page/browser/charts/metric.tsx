/** @jsxImportSource preact */
import { scaleLinear } from 'd3-scale';
import type { VNode } from 'preact';
import { staysInTree } from '../../../../core/loop/iteration-outcome.ts';
import { formatValue } from '../../../../core/text.ts';
import type { History, Row } from '../../data.ts';
import { Labelled, Point } from '../marks.tsx';
import { Section } from '../section.tsx';
import { outcomeOf } from '../text/format.ts';
import { useWidth } from './width.ts';

type Measured = Row & { metric: number };

export function Metric({ history: { rows, metric } }: { history: History }): VNode | null {
  const measured = rows.filter((row): row is Measured => row.metric !== null);
  if (!metric || measured.length === 0) return null;
  const { goal, from: baseline, to: latest, percent: change } = metric;
  const kept = measured.filter(({ outcome }) => staysInTree(outcome));
  const legend = (
    <p class="legend">
      <span>{goal === 'max' ? 'higher' : 'lower'} is better</span>
      <Labelled name="kept" />
      <Labelled name="reverted" />
    </p>
  );
  return (
    <Section id="metric" title="Metric" aside={legend}>
      <p class="reading">
        <b>{formatValue(latest)}</b> now, {formatValue(baseline)} at the start
        {change ? ` (${change > 0 ? '+' : '−'}${Math.abs(change).toFixed(1)}%)` : ''}
      </p>
      <Plot measured={measured} kept={kept} baseline={baseline} from={(rows[0]?.n ?? 1) - 1} />
    </Section>
  );
}

const HEIGHT = 190;

interface Props {
  measured: Measured[];
  kept: Measured[];
  baseline: number;
  from: number;
}

function Plot({ measured, kept, baseline, from }: Props): VNode {
  const [ref, width] = useWidth();
  const values = [...measured.map(({ metric }) => metric), baseline];
  const y = scaleLinear([Math.min(...values), Math.max(...values)], [HEIGHT - 26, 8]).nice(4);
  const left = 14 + 7 * Math.max(...y.ticks(4).map((tick) => formatValue(tick).length));
  const x = scaleLinear([from, measured.at(-1)?.n ?? 1], [left, width - 14]);
  // The line is flat across iterations that kept nothing.
  const line = [{ n: from, metric: baseline }, ...kept].flatMap((point, index, all) => {
    const before = all[index - 1];
    return before && before.n < point.n - 1 ? [{ n: point.n - 1, metric: before.metric }, point] : [point];
  });
  // When marks would overlap, the line alone shows kept work.
  const crowded = measured.length * 9 > width;
  const lost = measured.filter(({ outcome }) => outcome === 'reverted');
  return (
    <div ref={ref} class="chart">
      <svg width={width} height={HEIGHT} role="img" aria-label="The metric over iterations">
        {y.ticks(4).map((tick) => (
          <g key={tick} transform={`translate(0 ${y(tick)})`}>
            <line class="rule" x1={left} x2={width} />
            <text x={left - 8} dy="0.32em" text-anchor="end">
              {formatValue(tick)}
            </text>
          </g>
        ))}
        {x
          .ticks(width / 110)
          .filter(Number.isInteger)
          .map((n) => (
            <text key={n} x={x(n)} y={HEIGHT - 4} text-anchor="middle">
              {n}
            </text>
          ))}
        <line class="baseline" x1={left} x2={width} y1={y(baseline)} y2={y(baseline)} />
        {(crowded ? lost : []).map(({ n, metric }) => (
          <g key={n} transform={`translate(${x(n)} ${y(metric)}) scale(0.6)`}>
            <Point name="reverted" x={0} y={0} />
          </g>
        ))}
        <polyline class="trend" points={line.map(({ n, metric }) => `${x(n)},${y(metric)}`).join(' ')} />
        {(crowded ? [] : measured).map((row) => (
          <g key={row.n}>
            <title>{`#${row.n}: ${formatValue(row.metric)}`}</title>
            <Point name={outcomeOf(row)} x={x(row.n)} y={y(row.metric)} />
          </g>
        ))}
      </svg>
    </div>
  );
}
