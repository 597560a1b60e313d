/** @jsxImportSource preact */
import { scaleLinear } from 'd3-scale';
import type { VNode } from 'preact';
import type { Wait } from '../../../../core/journal/view.ts';
import { formatSpan } from '../../../../core/text.ts';
import type { Row } from '../../data.ts';
import { Point } from '../marks.tsx';
import { outcomeOf, timeOf } from '../text/format.ts';

export const STACK = ['actor', 'checks', 'critic', 'scribe'] as const;
/** The width of the labels to the left of a chart. */
export const AXIS = 44;

const TOP = 22;
const BASE = 150;
const HEIGHT = BASE + 46;
const MAX_SLOT_WIDTH = 220;
const TICK_SECONDS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];

interface Props {
  rows: Row[];
  waits: Wait[];
  width: number;
  cursor: number | null;
  onPoint?(index: number): void;
  onPick?(n: number): void;
}

export function Bars({ rows, waits, width, cursor, onPoint, onPick }: Props): VNode {
  const slot = Math.min(MAX_SLOT_WIDTH, (width - AXIS) / rows.length);
  const bar = Math.min(slot * 0.7, 56);
  const max = Math.max(1000, ...rows.map(timeOf));
  const y = scaleLinear([0, max], [0, BASE - TOP]);
  const step = 1000 * (TICK_SECONDS.find((seconds) => max / seconds < 4500) ?? max / 1000);
  const ticks = Array.from({ length: Math.floor(max / step) + 1 }, (_, index) => index * step);
  const labelEvery = [1, 2, 5, 10].find((count) => count * slot >= 40) ?? 10;

  return (
    <svg width={width} height={HEIGHT} viewBox={`0 0 ${width} ${HEIGHT}`} aria-hidden="true">
      {ticks.map((ms) => (
        <g key={ms} transform={`translate(0 ${BASE - y(ms)})`}>
          <line class="rule" x1={AXIS} x2={width} />
          <text x={AXIS - 8} dy="0.32em" text-anchor="end">
            {ms ? formatSpan(ms).replace(' ', '') : 0}
          </text>
        </g>
      ))}
      {rows.map((row, index) => {
        let top = BASE;
        return (
          // biome-ignore lint/a11y/noStaticElementInteractions: the chart around it takes the keyboard
          <g
            key={row.n}
            class={`bar ${outcomeOf(row)}`}
            data-n={row.n}
            transform={`translate(${AXIS + (index + 0.5) * slot} 0)`}
            onPointerEnter={() => onPoint?.(index)}
            onClick={() => onPick?.(row.n)}
          >
            <rect
              class={index === cursor ? 'slot current' : 'slot'}
              x={-slot / 2}
              width={slot}
              y={TOP - 4}
              height={BASE - TOP + 34}
              rx="3"
            />
            {STACK.map((name) => {
              const height = y(row.ms[name]);
              top -= height;
              return (
                height > 0 && (
                  <rect key={name} class={`part ${name}`} x={-bar / 2} width={bar} y={top} height={height} />
                )
              );
            })}
            <Point name={outcomeOf(row)} x={0} y={BASE + 10} />
            {row.fold && <Point name="fold" x={0} y={BASE + 23} />}
            {row.n % labelEvery === 0 && (
              <text y={HEIGHT - 3} text-anchor="middle">
                {row.n}
              </text>
            )}
          </g>
        );
      })}
      <Waits rows={rows} waits={waits} slot={slot} width={width} />
    </svg>
  );
}

/** A wait can be a hundred times as long as an iteration, so it is a line between two bars, with its length on top. */
function Waits({ rows, waits, slot, width }: Pick<Props, 'rows' | 'waits' | 'width'> & { slot: number }): VNode {
  const first = rows[0]?.n ?? 1;
  const lengths = new Map<number, number>();
  for (const { after, since, until } of waits) {
    const index = after + 1 - first;
    if (index >= 0 && index <= rows.length) lengths.set(index, (lengths.get(index) ?? 0) + until - since);
  }
  let labelled = -Infinity;
  const marks = [...lengths].map(([index, ms]) => {
    const x = Math.min(width - 1, AXIS + index * slot);
    const fits = x - labelled > 100;
    if (fits) labelled = x;
    return (
      <g key={index} class="wait">
        <line x1={x} x2={x} y1={TOP - 6} y2={BASE} />
        {fits && (
          <text x={Math.min(x, width - 40)} y={10} text-anchor="middle">
            wait {formatSpan(ms)}
          </text>
        )}
      </g>
    );
  });
  return <>{marks}</>;
}
