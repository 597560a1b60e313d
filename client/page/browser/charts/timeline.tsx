/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { formatSpan } from '../../../../core/text.ts';
import type { History, Row } from '../../data.ts';
import { AddressContext } from '../address.ts';
import { PageContext } from '../context.ts';
import { Labelled } from '../marks.tsx';
import { Section } from '../section.tsx';
import { moment, outcomeOf, timeOf } from '../text/format.ts';
import { AXIS, Bars, STACK } from './bars.tsx';
import { Strip } from './strip.tsx';
import { PRINT_WIDTH, useWidth } from './width.ts';

const MIN_BAR_WIDTH = 10;

export function Timeline({ history, judged }: { history: History; judged: boolean }): VNode | null {
  const { rows, waits } = history;
  const { printing } = useContext(PageContext);
  if (rows.length === 0) return null;
  const spent = STACK.map((name) => ({ name, ms: rows.reduce((sum, row) => sum + row.ms[name], 0) }));
  const outcomes = new Set(rows.filter(({ ended }) => ended).map(outcomeOf));
  const legend = (
    <p class="legend">
      {spent.map(
        ({ name, ms }) =>
          ms > 0 && (
            <span key={name} class="labelled">
              <i class={`swatch ${name}`} />
              {name} {formatSpan(ms)}
            </span>
          ),
      )}
      {waits.length > 0 && (
        <span class="labelled">
          <i class="swatch wait" />
          limit wait
        </span>
      )}
      {[...outcomes].sort().map((name) => (
        <Labelled key={name} name={name} />
      ))}
      {judged && <Labelled name="fold" />}
    </p>
  );
  return (
    <Section id="timeline" title="Timeline" aside={legend}>
      {printing ? <Printed history={history} /> : <Window history={history} />}
    </Section>
  );
}

/** Every bar, in as many charts as it takes. */
function Printed({ history: { rows, waits } }: { history: History }): VNode {
  const charts = Math.ceil(rows.length / Math.floor((PRINT_WIDTH - AXIS) / MIN_BAR_WIDTH));
  const size = Math.ceil(rows.length / charts);
  return (
    <>
      {Array.from({ length: charts }, (_, chart) => (
        <div key={chart} class="chart">
          <Bars rows={rows.slice(chart * size, (chart + 1) * size)} waits={waits} width={PRINT_WIDTH} cursor={null} />
        </div>
      ))}
    </>
  );
}

/** As many bars as fit, above an overview strip that scrolls them. */
function Window({ history: { rows, waits } }: { history: History }): VNode {
  const { address, go } = useContext(AddressContext);
  const show = (n: number): void => go({ task: address.task, iteration: String(n) });
  const [ref, width] = useWidth();
  // `null` follows the newest iteration.
  const [pinned, setPinned] = useState<number | null>(null);
  const [cursor, setCursor] = useState<number | null>(null);
  const size = Math.max(1, Math.floor((width - AXIS) / MIN_BAR_WIDTH));
  const latest = Math.max(0, rows.length - size);
  const start = Math.min(pinned ?? latest, latest);
  const moveTo = (index: number): void => setPinned(index >= latest ? null : Math.max(0, index));
  const index = Math.min(cursor ?? start + size - 1, rows.length - 1);
  const row = rows[index];

  const onKeyDown = (event: KeyboardEvent): void => {
    const steps = { ArrowLeft: -1, ArrowRight: 1, PageUp: -size, PageDown: size, Home: -Infinity, End: Infinity };
    if (event.key === 'Enter' && row) show(row.n);
    else if (event.key in steps) {
      const next = Math.max(0, Math.min(rows.length - 1, index + steps[event.key as keyof typeof steps]));
      setCursor(next);
      moveTo(Math.max(next - size + 1, Math.min(start, next)));
    } else return;
    event.preventDefault();
  };

  return (
    <>
      <div
        ref={ref}
        class="chart"
        role="slider"
        tabIndex={0}
        aria-label="Iteration. The arrow keys move, and Enter opens it."
        aria-valuemin={rows[0]?.n}
        aria-valuemax={rows.at(-1)?.n}
        aria-valuenow={row?.n}
        aria-valuetext={row && `${row.n}, ${outcomeOf(row)}: ${row.did}`}
        onKeyDown={onKeyDown}
      >
        {width > 0 && (
          <Bars
            rows={rows.slice(start, start + size)}
            waits={waits}
            width={width}
            cursor={cursor === null ? null : cursor - start}
            onPoint={(offset) => setCursor(start + offset)}
            onPick={show}
          />
        )}
      </div>
      {row && <Caption row={row} />}
      {width > 0 && latest > 0 && (
        <Strip
          rows={rows}
          waits={waits}
          width={width}
          start={start}
          size={size}
          onMove={(to) => {
            setCursor(null);
            moveTo(to);
          }}
        />
      )}
    </>
  );
}

function Caption({ row }: { row: Row }): VNode {
  return (
    <p class="caption clip">
      <b>#{row.n}</b> <Labelled name={outcomeOf(row)} /> · {moment(row.startedAt)}
      {timeOf(row) > 0 && ` · ${formatSpan(timeOf(row))}`}
      {row.did && ` · ${row.did}`}
    </p>
  );
}
