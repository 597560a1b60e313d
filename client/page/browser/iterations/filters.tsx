/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Parts, Row } from '../../data.ts';
import { AddressContext } from '../address.ts';
import { Link } from '../link.tsx';
import { outcomeOf } from '../text/format.ts';
import { mentions } from './search.ts';

const OUTCOMES = ['kept', 'held', 'reverted', 'failed', 'unchanged', 'old branch'];
const MEMORY_MATCHES = 8;

export function Filters({ rows }: { rows: Row[] }): VNode {
  const { address, change } = useContext(AddressContext);
  const counts = OUTCOMES.map((name) => ({ name, count: rows.filter((row) => outcomeOf(row) === name).length }));
  return (
    <div class="filters">
      {counts
        .filter(({ name, count }) => count > 0 || name === address.outcome)
        .map(({ name, count }) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === address.outcome}
            onClick={() => change({ iteration: null, outcome: name === address.outcome ? null : name })}
          >
            {name} <span>{count}</span>
          </button>
        ))}
      <input
        type="search"
        placeholder="Search"
        aria-label="Search the iterations and the memory"
        value={address.search ?? ''}
        // One search is one step of the history, however many keys it takes.
        onInput={({ currentTarget }) =>
          change({ iteration: null, search: currentTarget.value }, Boolean(address.search) && !address.iteration)
        }
      />
    </div>
  );
}

/** Claims, and the records that no row leads to, such as those of earlier nights. */
export function MemoryMatches({
  memory,
  rows,
  words,
}: {
  memory: Parts['memory'];
  rows: Row[];
  words: string;
}): VNode | null {
  if ('missing' in memory || words.trim() === '' || words.trim().startsWith('#')) return null;
  const inRows = new Set(rows.map(({ record }) => record));
  const found = [
    ...memory.claims.map(({ id, title }) => ({ id, title, to: { claim: id } })),
    ...memory.records
      .filter(({ id }) => !inRows.has(id))
      .toReversed()
      .map(({ id, title }) => ({ id, title, to: { record: id } })),
  ].filter(({ id, title }) => mentions(`${id} ${title}`, words));
  if (found.length === 0) return null;
  return (
    <div class="pane matches">
      <h3>In the memory</h3>
      <ul>
        {found.slice(0, MEMORY_MATCHES).map(({ id, title, to }) => (
          <li key={id}>
            <Link to={to}>{title}</Link> <code class="faint">{id}</code>
          </li>
        ))}
        {found.length > MEMORY_MATCHES && <li class="faint">And {found.length - MEMORY_MATCHES} more.</li>}
      </ul>
    </div>
  );
}
