import { oneLine } from '../../../core/text.ts';
import type { MemoryRecord } from '../format/record.ts';
import { isId } from '../layout.ts';
import { cite, type Draft, revise } from './draft.ts';

const UPDATE = '- Update ';
const MAX_UPDATES = 5;

/** Creates a claim for each NEW impact. It is unreviewed, so it starts `open`. */
export function openNewClaims(draft: Draft, record: MemoryRecord, criterionIds: ReadonlySet<string>): void {
  if (record.failure) return;
  for (const { claim } of record.impacts) {
    if (isId('claim', claim) && !draft.claims.has(claim) && !criterionIds.has(claim))
      revise(draft, claim, { status: 'open' });
  }
}

/** Cites the record in each claim it names, and notes the change under the text of those not `rewritten`. */
export function noteImpacts(draft: Draft, record: MemoryRecord, rewritten: ReadonlySet<string>): void {
  for (const { claim: id, change } of record.impacts) {
    const claim = draft.claims.get(id);
    if (!claim) continue;
    cite(draft, id, record.id, change);
    if (record.failure || rewritten.has(id)) continue;
    const lines = claim.current.split('\n');
    const updates = new Set(lines.filter((line) => line.startsWith(UPDATE)));
    const text = lines.filter((line) => !updates.has(line)).join('\n');
    updates.add(`${UPDATE}[rec: ${record.id}]: ${oneLine(change, 300)}`);
    revise(draft, id, { current: `${text.trim()}\n\n${[...updates].slice(-MAX_UPDATES).join('\n')}`.trim() });
  }
}
