/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Wait } from '../../../../core/journal/view.ts';
import type { Row } from '../../data.ts';
import { timeOf } from '../text/format.ts';
import { AXIS } from './bars.tsx';

const HEIGHT = 26;

interface Props {
  rows: Row[];
  waits: Wait[];
  width: number;
  start: number;
  size: number;
  onMove(start: number): void;
}

/** An overview of the whole run, under an invisible range input that handles mouse, touch and keys. */
export function Strip({ rows, waits, width, start, size, onMove }: Props): VNode {
  const inner = width - AXIS;
  const slot = inner / rows.length;
  const paths = useMemo(() => {
    // Several iterations to a column, once they are thinner than a pixel.
    const each = Math.ceil(3 / slot);
    const means = Array.from({ length: Math.ceil(rows.length / each) }, (_, column) => {
      const group = rows.slice(column * each, (column + 1) * each);
      return group.reduce((sum, row) => sum + timeOf(row), 0) / group.length;
    });
    const max = Math.max(1, ...means);
    const time = means.map(
      (ms, column) => `M${column * each * slot} ${HEIGHT}v${(-ms / max) * (HEIGHT - 2)}h${each * slot - 1}V${HEIGHT}z`,
    );
    const lost = rows.map(({ outcome }, index) =>
      outcome === 'reverted' || outcome === 'failed' ? `M${index * slot} ${HEIGHT + 2}v4h${slot}v-4z` : '',
    );
    const waited = waits.map(({ after }) => `M${(after + 1 - (rows[0]?.n ?? 1)) * slot} 0V${HEIGHT}`);
    return { time: time.join(''), lost: lost.join(''), waited: waited.join('') };
  }, [rows, waits, slot]);
  const shown = `${rows[start]?.n}–${rows[start + size - 1]?.n}`;

  return (
    <div class="strip" style={{ marginLeft: `${AXIS}px`, '--thumb': `${size * slot}px` }}>
      <svg width={inner} height={HEIGHT + 7} aria-hidden="true">
        <path class="time" d={paths.time} />
        <path class="point bad" d={paths.lost} />
        <path class="waited" d={paths.waited} />
        <rect class="window" x={start * slot} width={size * slot} y="-2" height={HEIGHT + 10} rx="3" />
      </svg>
      <input
        type="range"
        aria-label="Iterations in the timeline"
        aria-valuetext={shown}
        max={rows.length - size}
        value={start}
        onInput={(event) => onMove(event.currentTarget.valueAsNumber)}
      />
      <p class="faint">
        Showing {shown} of {rows.at(-1)?.n}. Drag to see the rest.
      </p>
    </div>
  );
}
