/** @jsxImportSource preact */
import type { VNode } from 'preact';
import type { Graph } from '../../../../activities/memory/graph.ts';
import { plural } from '../../../../core/text.ts';
import { Mark } from '../marks.tsx';
import { type Branch, brackets, type MemoryRecord } from './layout.ts';

/** Every node is this high, so the lines between them can be drawn without measuring. */
const ROW = 34;

interface Props {
  claims: Branch[];
  records: MemoryRecord[];
  folds: Graph['folds'];
  claimId: string | null;
  recordId: string | null;
  onClaim(id: string): void;
  onRecord(id: string): void;
}

/** The tree of claims, the chain of records and their folds, side by side, with a dashed line for each citation. */
export function MemoryGraph({ claims, records, folds, claimId, recordId, onClaim, onRecord }: Props): VNode {
  const height = ROW * Math.max(claims.length, records.length);
  const links = claims.flatMap(({ claim }, from) =>
    records.flatMap(({ id }, to) => {
      if (!claim.cites.includes(id)) return [];
      const lit = recordId ? id === recordId : claim.id === claimId;
      const [y1, y2] = [(from + 0.5) * ROW, (to + 0.5) * ROW];
      const tone = lit ? 'lit' : claimId || recordId ? 'dim' : '';
      return (
        <path key={`${claim.id} ${id}`} class={`${claim.status} ${tone}`} d={`M0 ${y1}C50 ${y1} 50 ${y2} 100 ${y2}`} />
      );
    }),
  );
  return (
    <div class="graph" style={{ '--row': `${ROW}px` }}>
      <h3 class="eyebrow">Claims</h3>
      <span />
      <h3 class="eyebrow">Records</h3>
      <h3 class="eyebrow folds">Folds</h3>
      <ul class="claims">
        {claims.map(({ claim: { id, title, status }, depth }) => (
          <li key={id} style={{ paddingLeft: `${Math.min(depth, 4) * 14}px` }}>
            <button
              type="button"
              class={`node ${status ?? 'component'}`}
              title={title}
              aria-pressed={id === claimId}
              onClick={() => onClaim(id)}
            >
              <Mark name={status ?? 'component'} />
              <span class="clip">{title}</span>
            </button>
          </li>
        ))}
      </ul>
      <svg class="links" height={height} viewBox={`0 0 100 ${height}`} preserveAspectRatio="none" aria-hidden="true">
        {links}
      </svg>
      <ul class="records">
        {records.map(({ id, title, deadEnd, folded, parents }, index) => (
          <li key={id} class={parents.includes(records[index + 1]?.id ?? '') ? 'chained' : ''}>
            <button
              type="button"
              class="node"
              title={title}
              aria-pressed={id === recordId}
              onClick={() => onRecord(id)}
            >
              <Mark name={deadEnd ? 'reverted' : 'record'} />
              <code>{id}</code>
              <span class="clip">{title}</span>
              {!folded && <em>unfolded</em>}
            </button>
          </li>
        ))}
      </ul>
      <ul class="folds">
        {brackets(records, folds).map(({ fold, first, last }) => (
          <li
            key={`${fold.id} ${first}`}
            style={{ top: `${first * ROW}px`, height: `${(last - first + 1) * ROW - 8}px` }}
            title={`${fold.id} folded ${plural(fold.folded.length, 'record')} into ${plural(fold.claims.length, 'claim')}`}
          >
            <Mark name="fold" />
            <code>{fold.id}</code>
          </li>
        ))}
      </ul>
    </div>
  );
}
