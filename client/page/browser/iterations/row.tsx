/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { formatSpan } from '../../../../core/text.ts';
import type { Row } from '../../data.ts';
import { Labelled, Mark, VerdictTag } from '../marks.tsx';
import { outcomeOf, timeOf } from '../text/format.ts';
import { InlineText, RecordLink } from '../text/markdown.tsx';
import { IterationDetail } from './detail.tsx';

interface Props {
  row: Row;
  /** Where a search matched, if the row does not show it. */
  excerpt: string;
  judged: boolean;
  open: boolean;
  onToggle(): void;
}

export function IterationRow({ row, excerpt, judged, open, onToggle }: Props): VNode {
  const { n, verdict, did, reason, next, record, fold } = row;
  // Selecting text must not toggle the row.
  const onClick = ({ target }: MouseEvent): void => {
    if (getSelection()?.isCollapsed !== false || (target as Element).closest('button')) onToggle();
  };
  return (
    <tbody class={open ? 'open' : ''}>
      <tr class="brief" onClick={onClick}>
        <th class="n" scope="row">
          <button
            type="button"
            class="opens"
            id={`iteration-${n}`}
            aria-expanded={open}
            aria-label={`Iteration ${n}, ${outcomeOf(row)}`}
          >
            {n}
          </button>{' '}
          <Labelled name={outcomeOf(row)} />
        </th>
        {judged && <td class="verdict">{verdict && <VerdictTag verdict={verdict} />}</td>}
        <Cell name="did" text={did} />
        {judged && <Cell name="reason" text={reason} />}
        {judged && <Cell name="next" text={next} />}
        <td class="time">{timeOf(row) > 0 && formatSpan(timeOf(row))}</td>
        {judged && (
          <td class="record">
            {record && <RecordLink id={record} />} {fold && <Mark name="fold" />}
          </td>
        )}
      </tr>
      {excerpt && !open && (
        <tr class="excerpt">
          <td colSpan={judged ? 7 : 3}>Matches: {excerpt}</td>
        </tr>
      )}
      {open && (
        <tr class="opened">
          <td colSpan={judged ? 7 : 3}>
            <IterationDetail row={row} />
          </td>
        </tr>
      )}
    </tbody>
  );
}

function Cell({ name, text }: { name: string; text: string }): VNode {
  return (
    <td class={name}>
      {text && (
        <span class="clamp">
          <InlineText text={text} />
        </span>
      )}
    </td>
  );
}
