/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { Detail, Parts } from '../../data.ts';
import { AddressContext, openRows } from '../address.ts';
import { PageContext, useStored } from '../context.ts';
import { Section } from '../section.tsx';
import { outcomeOf } from '../text/format.ts';
import { Filters, MemoryMatches } from './filters.tsx';
import { IterationRow } from './row.tsx';
import { type Found, search } from './search.ts';

const FIRST = 10;
const MORE = 50;
const NO_DETAILS: Record<number, Detail> = {};

/** Rows are selected by number, `low` to `high`, so that a new iteration pushes none out of view. */
interface Range {
  low: number;
  high: number;
}

export function Iterations({
  history: { rows, omitted },
  memory,
  judged,
  backlog,
}: Pick<Parts, 'history' | 'memory'> & { judged: boolean; backlog: boolean }): VNode {
  const { address, change } = useContext(AddressContext);
  const { printing } = useContext(PageContext);
  const { search: words = '', outcome } = address;
  const open = openRows(address);
  // A task's verdicts are in its own run.
  const hasVerdicts = judged && !backlog;
  const stored = useStored(words || printing ? 'details' : null, (archive) => archive.details, rows);
  const details = stored && !('missing' in stored) ? stored : NO_DETAILS;
  const matching = useMemo(
    () =>
      search(
        rows.filter((row) => !outcome || outcomeOf(row) === outcome),
        details,
        words,
      ),
    [rows, details, outcome, words],
  );
  const [{ low, high }, widen] = useRange(matching, open.at(-1), `${words}\n${outcome}\n${details === NO_DETAILS}`);
  const isShown = ({ row: { n } }: Found): boolean => printing || (n >= low && n <= high) || open.includes(n);
  const older = matching.filter((found) => !isShown(found) && found.row.n < low);
  const newer = matching.filter((found) => !isShown(found) && found.row.n > high);
  const shown = matching.filter(isShown).toReversed();
  const unknown = open.find((n) => !rows.some((row) => row.n === n));
  const toggle = (n: number): void =>
    change({ iteration: (open.includes(n) ? open.filter((each) => each !== n) : [...open, n]).join() });

  return (
    <Section
      id="iterations"
      title={backlog ? 'Kept and failed' : judged ? 'Iterations' : 'Rounds'}
      aside={rows.length > 0 && <Filters rows={rows} />}
    >
      {unknown !== undefined && (
        <p class="absent">
          This page has no {judged ? 'iteration' : 'round'} {unknown}.
        </p>
      )}
      <p class="faint" aria-live="polite">
        {(words || outcome) && (words && !stored ? 'Searching…' : `${matching.length} of ${rows.length} match.`)}
        {words && stored && 'missing' in stored && ' Only the words in the rows were searched: there is no connection.'}
        {rows.length === 0 && (backlog ? 'No task has finished yet.' : 'None has started yet.')}
      </p>
      {newer.length > 0 && (
        <button
          type="button"
          class="link more"
          onClick={() => widen({ low, high: newer[MORE]?.row.n ?? Infinity }, newer[0])}
        >
          Show newer ({newer.length})
        </button>
      )}
      {shown.length > 0 && (
        <table class="rows">
          <thead>
            <tr>
              {columns(hasVerdicts).map(([name, title]) => (
                <th key={name} class={name} scope="col">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          {shown.map(({ row, excerpt }) => (
            <IterationRow
              key={row.n}
              row={printing ? { ...row, reason: details[row.n]?.reason ?? row.reason } : row}
              excerpt={excerpt}
              judged={hasVerdicts}
              open={open.includes(row.n)}
              onToggle={() => toggle(row.n)}
            />
          ))}
        </table>
      )}
      {older.length > 0 && (
        <button
          type="button"
          class="link more"
          onClick={() => widen({ low: older.at(-MORE)?.row.n ?? 0, high }, older.at(-1))}
        >
          Show older ({older.length})
        </button>
      )}
      {omitted > 0 && <p class="absent">A snapshot leaves out the {omitted} before these.</p>}
      <MemoryMatches memory={memory} rows={rows} words={words} />
    </Section>
  );
}

/** The rows to draw: the newest for each new `filter`, or those around the `wanted` one. Widening focuses the first new row. */
function useRange(
  matching: Found[],
  wanted: number | undefined,
  filter: string,
): [Range, (range: Range, first?: Found) => void] {
  const newest = useMemo(() => ({ low: matching.at(-FIRST)?.row.n ?? 0, high: Infinity }), [filter]);
  const [chosen, choose] = useState<{ filter: string; range: Range; focus?: number } | null>(null);
  const current = chosen?.filter === filter ? chosen.range : newest;
  const at = matching.findIndex(({ row }) => row.n === wanted);
  const isOutside = wanted !== undefined && at >= 0 && (wanted < current.low || wanted > current.high);
  const range = isOutside
    ? { low: matching[at - FIRST]?.row.n ?? 0, high: matching[at + 2]?.row.n ?? Infinity }
    : current;
  // The range must outlast the closing of the row that it was chosen for.
  useLayoutEffect(() => {
    if (isOutside) choose({ filter, range });
  });
  useLayoutEffect(() => {
    if (chosen?.focus) document.getElementById(`iteration-${chosen.focus}`)?.focus();
  }, [chosen]);
  return [range, (wider, first) => choose({ filter, range: wider, focus: first?.row.n })];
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
