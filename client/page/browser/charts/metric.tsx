/** @jsxImportSource preact */
import { scaleLinear } from 'd3-scale';
import type { VNode } from 'preact';
import { staysInTree } from '../../../../core/loop/iteration-outcome.ts';
import { formatValue } from '../../../../core/text.ts';
import type { History, Row } from '../../data.ts';
import { IterationLink, Link } from '../link.tsx';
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
/** A value this many times the bulk's range beyond it is an outlier. */
const OUTLIER_SPANS = 2;
const OFF_NAMED = 5;

interface Props {
  measured: Measured[];
  kept: Measured[];
  baseline: number;
  from: number;
}

function Plot({ measured, kept, baseline, from }: Props): VNode {
  const [ref, width] = useWidth();
  const domain = scaleOf(
    measured.map(({ metric }) => metric),
    [baseline, kept.at(-1)?.metric ?? baseline],
  );
  const y = scaleLinear(domain, [HEIGHT - 26, 8])
    .nice(4)
    .clamp(true);
  const [bottom = 0, top = 0] = y.domain();
  const isOff = ({ metric }: Measured): boolean => metric < bottom || metric > top;
  const off = measured.filter(isOff);
  const left = 14 + 7 * Math.max(...y.ticks(4).map((tick) => formatValue(tick).length));
  const x = scaleLinear([from, measured.at(-1)?.n ?? 1], [left, width - 14]);
  // The line is flat across iterations that kept nothing.
  const line = [{ n: from, metric: baseline }, ...kept].flatMap((point, index, all) => {
    const before = all[index - 1];
    return before && before.n < point.n - 1 ? [{ n: point.n - 1, metric: before.metric }, point] : [point];
  });
  // When marks would overlap, the line alone shows kept work.
  const crowded = measured.length * 9 > width;
  return (
    <div ref={ref} class="chart">
      <svg width={width} height={HEIGHT} viewBox={`0 0 ${width} ${HEIGHT}`} aria-label="The metric over iterations">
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
        <polyline class="trend" points={line.map(({ n, metric }) => `${x(n)},${y(metric)}`).join(' ')} />
        {measured
          .filter((row) => !crowded || row.outcome === 'reverted' || isOff(row))
          .map((row) => (
            // The table leads a keyboard to the same rows, without a stop for each point.
            <Link
              key={row.n}
              to={{ iteration: String(row.n) }}
              label={`#${row.n}: ${formatValue(row.metric)}`}
              tabIndex={-1}
            >
              <title>{`#${row.n}: ${formatValue(row.metric)}`}</title>
              <g transform={`translate(${x(row.n)} ${y(row.metric)})${crowded ? ' scale(0.6)' : ''}`}>
                <circle r="11" fill="transparent" />
                <Point name={outcomeOf(row)} x={0} y={0} />
              </g>
            </Link>
          ))}
      </svg>
      {off.length > 0 && (
        <p class="faint">
          Off the scale, and drawn at its edge:{' '}
          {off
            .slice(-OFF_NAMED)
            .map(({ n, metric }, index) => [
              index > 0 && ', ',
              <IterationLink key={n} n={n} />,
              ` (${formatValue(metric)})`,
            ])}
          {off.length > OFF_NAMED && ` and ${off.length - OFF_NAMED} earlier`}
        </p>
      )}
    </div>
  );
}

/**
 * The range of the values, without any that lie far outside the bulk of them. The first and the latest are always in it,
 * since they are what the chart is about.
 */
function scaleOf(values: number[], ends: number[]): [number, number] {
  const sorted = values.toSorted((one, other) => one - other);
  const tenth = values.length > 3 ? Math.ceil(values.length / 10) : 0;
  const bulk = [sorted[tenth] ?? 0, sorted.at(-1 - tenth) ?? 0, ...ends];
  const [low, high] = [Math.min(...bulk), Math.max(...bulk)];
  const reach = OUTLIER_SPANS * (high - low) || Infinity;
  const near = [...ends, ...values.filter((value) => value >= low - reach && value <= high + reach)];
  return [Math.min(...near), Math.max(...near)];
}
