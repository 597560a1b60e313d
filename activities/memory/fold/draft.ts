import { randomUUID } from 'node:crypto';
import { oneLine } from '../../../core/text.ts';
import { type Claim, MENTION, type Status } from '../format/claim.ts';
import { ROOT } from '../layout.ts';
import type { Memory } from '../store.ts';

/** The claims as they will be after a fold. Nothing is on disk until it is committed. */
export interface Draft {
  memory: Memory;
  /** The records that may be cited. */
  records: Set<string>;
  claims: Map<string, Claim>;
  written: Set<string>;
}

export type Revision = Partial<Pick<Claim, 'title' | 'parents' | 'current' | 'negative'>> & { status?: Status };

const MAX_EVIDENCE = 30;

export function startDraft(memory: Memory): Draft {
  return { memory, records: new Set(memory.records), claims: new Map(memory.claims), written: new Set() };
}

/** Changes or creates a claim. A new one defaults to a component under the root. */
export function revise(draft: Draft, id: string, revision: Revision): void {
  const claim = { ...(draft.claims.get(id) ?? blank(draft, id)), ...revision };
  put(draft, {
    ...claim,
    current: withoutUnknownRecords(draft, claim.current),
    negative: withoutUnknownRecords(draft, claim.negative),
  });
}

/** Adds to a claim's evidence, which keeps its first record and the latest ones. */
export function cite(draft: Draft, id: string, record: string, reason = ''): void {
  const claim = draft.claims.get(id) ?? blank(draft, id);
  const earlier = claim.evidence.find((citation) => citation.record === record);
  const why = withoutUnknownRecords(draft, oneLine(reason, 200)) || earlier?.why || '';
  const all = earlier
    ? claim.evidence.map((citation) => (citation === earlier ? { record, why } : citation))
    : [...claim.evidence, { record, why }];
  put(draft, { ...claim, evidence: all.filter((_, index) => index === 0 || index > all.length - MAX_EVIDENCE) });
}

function put(draft: Draft, claim: Claim): void {
  draft.claims.set(claim.id, claim);
  draft.written.add(claim.id);
}

function blank(draft: Draft, id: string): Claim {
  const seq = [...draft.claims.values()].reduce((highest, claim) => Math.max(highest, claim.seq), 0) + 1;
  const empty = { status: null, statusText: '', current: '', negative: '', evidence: [], intact: true };
  return { id, title: id.replaceAll('-', ' '), parents: [ROOT], seq, nodeId: randomUUID(), ...empty };
}

function withoutUnknownRecords(draft: Draft, text: string): string {
  return text.replace(MENTION, (mention, id: string) => (draft.records.has(id) ? mention : `(no record ${id})`));
}
