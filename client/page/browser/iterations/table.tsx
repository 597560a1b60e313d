/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { History, Row } from '../../data.ts';
import { Section } from '../section.tsx';
import { outcomeOf } from '../text/format.ts';
import { IterationRow } from './row.tsx';

const FIRST = 10;
const MORE = 50;
const OUTCOMES = ['kept', 'held', 'reverted', 'failed', 'unchanged'];

/** Rows are selected by number, `low` to `high`, so that a new iteration pushes none out of view. */
interface Selection {
  outcome: string | null;
  words: string;
  low: number;
  high: number;
}

interface Props {
  history: History;
  judged: boolean;
  /** An iteration that the reader asked for elsewhere on the page. */
  wanted: { n: number } | null;
}

export function Iterations({ history: { rows, omitted }, judged, wanted }: Props): VNode {
  const [selection, setSelection] = useState(() => select(rows, null, ''));
  const [open, setOpen] = useState<number[]>([]);
  const [goingTo, setGoingTo] = useState<number | null>(null);
  const { outcome, words, low, high } = selection;
  const matching = matches(rows, outcome, words);
  const shown = matching.filter(({ n }) => n >= low && n <= high).toReversed();
  const older = matching.filter(({ n }) => n < low);
  const newer = matching.filter(({ n }) => n > high);

  useEffect(() => {
    if (!wanted || !rows.some((row) => row.n === wanted.n)) return;
    const { n } = wanted;
    if (!shown.some((row) => row.n === n)) setSelection({ outcome: null, words: '', low: n - FIRST, high: n + 2 });
    setOpen((before) => [...before, n]);
    setGoingTo(n);
  }, [wanted]);
  useLayoutEffect(() => {
    if (goingTo === null) return;
    const button = document.getElementById(`iteration-${goingTo}`);
    button?.focus({ preventScroll: true });
    button?.scrollIntoView({ block: 'start' });
    setGoingTo(null);
  }, [goingTo]);

  const counts = OUTCOMES.map((name) => ({ name, count: matches(rows, name, '').length })).filter(({ count }) => count);
  const filters = rows.length > FIRST && (
    <div class="filters">
      {counts.map(({ name, count }) => (
        <button
          key={name}
          type="button"
          aria-pressed={name === outcome}
          onClick={() => setSelection(select(rows, name === outcome ? null : name, words))}
        >
          {name} <span>{count}</span>
        </button>
      ))}
      <input
        type="search"
        placeholder="Search"
        aria-label="Search the iterations"
        value={words}
        onInput={(event) => setSelection(select(rows, outcome, event.currentTarget.value))}
      />
    </div>
  );

  return (
    <Section id="iterations" title={judged ? 'Iterations' : 'Rounds'} aside={filters}>
      {newer.length > 0 && (
        <button
          type="button"
          class="link more"
          onClick={() => setSelection({ ...selection, high: newer[MORE]?.n ?? Infinity })}
        >
          Show newer ({newer.length})
        </button>
      )}
      {shown.length === 0 ? (
        <p class="faint">{rows.length === 0 ? 'None has started yet.' : 'None matches.'}</p>
      ) : (
        <table class="rows">
          <thead>
            <tr>
              {columns(judged).map(([name, title]) => (
                <th key={name} class={name} scope="col">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          {shown.map((row) => (
            <IterationRow
              key={row.n}
              row={row}
              judged={judged}
              open={open.includes(row.n)}
              onToggle={() => setOpen(open.includes(row.n) ? open.filter((n) => n !== row.n) : [...open, row.n])}
            />
          ))}
        </table>
      )}
      {older.length > 0 && (
        <button
          type="button"
          class="link more"
          onClick={() => setSelection({ ...selection, low: older.at(-MORE)?.n ?? 0 })}
        >
          Show older ({older.length})
        </button>
      )}
      {omitted > 0 && <p class="absent">A snapshot leaves out the {omitted} before these.</p>}
    </Section>
  );
}

function columns(judged: boolean): string[][] {
  const all = {
    n: '#',
    verdict: 'Verdict',
    did: 'What happened',
    reason: "The critic's reason",
    next: 'Next',
    time: 'Time',
    record: 'Record',
  };
  return Object.entries(all).filter(([name]) => judged || ['n', 'did', 'time'].includes(name));
}

function select(rows: Row[], outcome: string | null, words: string): Selection {
  return { outcome, words, low: matches(rows, outcome, words).at(-FIRST)?.n ?? 0, high: Infinity };
}

function matches(rows: Row[], outcome: string | null, words: string): Row[] {
  const query = words.trim().toLowerCase();
  const has = ({ n, verdict, did, reason, next, record }: Row): boolean =>
    [`#${n}`, verdict, did, reason, next, record].join(' ').toLowerCase().includes(query);
  return rows.filter((row) => (!outcome || outcomeOf(row) === outcome) && (!query || has(row)));
}
