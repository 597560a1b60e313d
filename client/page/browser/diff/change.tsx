/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { History, WholeChange } from '../../data.ts';
import { Command } from '../command.tsx';
import { useStored } from '../context.ts';
import { IterationLink, Link } from '../link.tsx';
import { Placeholder } from '../text/stored.tsx';
import { Files } from './files.tsx';

const LINKED = 30;

/** The run's whole change, as `land` would put it on the base. It is read again when an outcome changes. */
export function ChangeView({ history: { rows } }: { history: History }): VNode {
  const outcomes = useMemo(() => rows.flatMap(({ outcome }) => outcome ?? []).join(), [rows]);
  const change = useStored('change', (archive) => archive.change, outcomes);
  return (
    <div id="change">
      <Link to={{}}>← Back to the run</Link>
      <h1 id="change-title" tabIndex={-1}>
        The change as it would land
      </h1>
      {change && 'files' in change ? <Change change={change} /> : <Placeholder why={change} />}
    </div>
  );
}

function Change({ change }: { change: WholeChange }): VNode {
  const { onto, kept, held, conflict, files, advice, command } = change;
  const isEmpty = files.length === 0 && !conflict;
  return (
    <>
      <p>
        {isEmpty ? 'There is nothing to land: no kept change is missing from ' : 'This is what landing adds to '}
        <code>{onto}</code>
        {isEmpty ? '.' : ', before your hooks have run.'}
        {kept.length > 0 && <Numbers label="It comes from" numbers={kept} />}
        {held.length > 0 && <Numbers label="Held work is left out:" numbers={held} />}
      </p>
      {conflict && (
        <div class="card warning">
          <h2>Landing would be refused, and what conflicts is not shown below</h2>
          <p>{conflict}</p>
        </div>
      )}
      {!isEmpty && advice && <p>{advice}</p>}
      {!isEmpty && !conflict && command && <Command text={command} />}
      {files.length > 0 && <Files diff={change} source="change" />}
    </>
  );
}

function Numbers({ label, numbers }: { label: string; numbers: number[] }): VNode {
  return (
    <>
      {` ${label} `}
      {numbers.slice(0, LINKED).map((n, index) => [index > 0 && ', ', <IterationLink key={n} n={n} />])}
      {numbers.length > LINKED && ` and ${numbers.length - LINKED} more`}.
    </>
  );
}
