/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { Graph } from '../../../../activities/memory/graph.ts';
import { claimTree } from '../../../../activities/memory/view/tree.ts';
import { plural } from '../../../../core/text.ts';
import type { Parts, Row } from '../../data.ts';
import { AddressContext } from '../address.ts';
import { PageContext } from '../context.ts';
import { IterationLink } from '../link.tsx';
import { Labelled } from '../marks.tsx';
import { Section } from '../section.tsx';
import { InlineText, Markdown } from '../text/markdown.tsx';
import { Placeholder, RecordText } from '../text/stored.tsx';
import { MemoryGraph } from './graph.tsx';
import { type Claim, type MemoryRecord, relevant } from './layout.ts';

const STATUSES = ['working', 'open', 'blocked', 'broken', 'superseded'] as const;
const ROWS = 12;

export function Memory({ memory, rows }: { memory: Parts['memory']; rows: Row[] }): VNode {
  if ('missing' in memory || memory.records.length === 0) {
    return (
      <Section id="memory" title="Memory">
        <Placeholder why={'missing' in memory ? memory : { missing: 'There are no records.' }} />
      </Section>
    );
  }
  const legend = (
    <p class="legend">
      {STATUSES.map((name) => {
        const count = memory.claims.filter(({ status }) => status === name).length;
        return count > 0 && <Labelled key={name} name={name} label={`${count} ${name}`} />;
      })}
      <Labelled name="record" label={plural(memory.records.length, 'record')} />
      <Labelled name="fold" label={plural(memory.folds.length, 'fold')} />
      <span class="labelled">
        <i class="swatch cites" />
        cites
      </span>
    </p>
  );
  return (
    <Section id="memory" title="Memory" aside={legend}>
      <Explorer graph={memory} rows={rows} />
    </Section>
  );
}

/** A page of records at a time. Choosing a claim narrows them to those that it cites. */
function Explorer({ graph, rows }: { graph: Graph; rows: Row[] }): VNode {
  const { address, visit, change } = useContext(AddressContext);
  const { printing } = useContext(PageContext);
  const { claim: claimId = null, record: recordId = null } = address;
  // Counted from the oldest record, so that a new one does not turn the page. `null` follows the newest.
  const [pinned, setPinned] = useState<number | null>(null);
  const [allClaims, setAllClaims] = useState(false);
  const tree = useMemo(() => claimTree(graph.claims), [graph]);
  const claim = graph.claims.find(({ id }) => id === claimId);
  const record = graph.records.find(({ id }) => id === recordId);

  const cited = new Set(claim?.cites);
  const listed = claim && graph.records.length > ROWS ? graph.records.filter(({ id }) => cited.has(id)) : graph.records;
  const end = Math.min(pinned ?? Infinity, listed.length);
  const records = (printing ? graph.records : listed.slice(Math.max(0, end - ROWS), end)).toReversed();
  // The claims stay put while one of them is chosen.
  const claims =
    allClaims || printing ? tree : relevant(tree, claim ? graph.records.slice(-ROWS) : records, claimId, ROWS);

  const chooseClaim = (id: string): void => {
    change({ record: null, claim: id === claimId ? null : id });
    setPinned(null);
  };
  const chooseRecord = (id: string): void => {
    change({ record: id === recordId ? null : id });
    setPinned(end);
  };
  // A link may lead to a record on another page of them.
  useLayoutEffect(() => {
    const at = listed.findIndex(({ id }) => id === recordId);
    if (at < 0) setPinned(null);
    else if (!records.some(({ id }) => id === recordId)) setPinned(Math.max(ROWS, at + ROWS / 2));
  }, [visit]);
  const unknown = (!record && recordId) || (!claim && claimId);

  return (
    <>
      <MemoryGraph
        claims={claims}
        records={records}
        folds={graph.folds}
        claimId={claimId}
        recordId={recordId}
        onClaim={chooseClaim}
        onRecord={chooseRecord}
      />
      <div class="pager">
        {(allClaims || claims.length < tree.length) && (
          <button type="button" class="link" aria-expanded={allClaims} onClick={() => setAllClaims(!allClaims)}>
            {allClaims ? 'Show fewer claims' : `Show all ${tree.length} claims`}
          </button>
        )}
        {listed.length > ROWS && (
          <span>
            <button
              type="button"
              class="link"
              aria-disabled={end === listed.length}
              onClick={() => setPinned(end + ROWS < listed.length ? end + ROWS : null)}
            >
              Newer records
            </button>
            <button
              type="button"
              class="link"
              aria-disabled={end <= ROWS}
              onClick={() => setPinned(end > ROWS ? end - ROWS : end)}
            >
              Older records
            </button>
          </span>
        )}
      </div>
      {unknown && (
        <p id="chosen" class="absent" tabIndex={-1}>
          The memory has no <code>{unknown}</code>.
        </p>
      )}
      {record ? (
        <ChosenRecord record={record} row={rows.find((row) => row.record === record.id)} />
      ) : (
        claim && <ChosenClaim claim={claim} />
      )}
    </>
  );
}

function ChosenRecord({ record, row }: { record: MemoryRecord; row: Row | undefined }): VNode {
  return (
    <div id="chosen" class="chosen" tabIndex={-1}>
      <h3>
        {record.title} <code>{record.id}</code> {row && <IterationLink n={row.n} />}
      </h3>
      {record.parents.length > 0 && (
        <p class="faint">
          <InlineText text={`Follows ${record.parents.join(', ')}`} />
        </p>
      )}
      <RecordText key={record.id} id={record.id} />
    </div>
  );
}

function ChosenClaim({ claim: { id, title, status, current, negative, cites } }: { claim: Claim }): VNode {
  return (
    <div id="chosen" class="chosen" tabIndex={-1}>
      <h3>
        {title} <code>{id}</code>
      </h3>
      <p class="faint">
        <Labelled name={status ?? 'component'} /> · cites {plural(cites.length, 'record')}
      </p>
      <Markdown text={negative ? `${current}\n\n## What does not work\n\n${negative}` : current} />
    </div>
  );
}
