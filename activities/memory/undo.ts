import { clip } from '../../core/text.ts';
import { type Claim, citesOf } from './format/claim.ts';
import type { Provenance } from './format/record.ts';
import { type RecordedIteration, recordIteration } from './iteration.ts';
import { DEAD_ENDS, MACHINE } from './layout.ts';
import { load, openMemory } from './store.ts';

export interface Undo extends Provenance {
  /** The idempotency key: the same undo is recorded once. */
  key: string;
  iteration: number;
  /** The id of the iteration's own record, if it has one. */
  record: string | null;
  /** The user's reason, or how the loop noticed. It may be empty. */
  reason: string;
  /** The criteria that it had met, which reopen even if its record does not name them. */
  criteria?: { id: string; text: string }[];
}

/**
 * Records that the user undid or reverted an iteration. Later actors are told not to redo it, and every `working` claim
 * that rests on its record is `open` again, criteria included, until a check or a critic finds that it still holds.
 */
export function recordUndo(root: string, undo: Undo): RecordedIteration {
  const { iteration, record, reason, key, criteria = [], ...provenance } = undo;
  const memory = openMemory(root);
  const undone = record && memory.records.includes(record) ? load(root, 'record', record) : null;
  const restsOnIt = (claim: Claim): boolean =>
    undone !== null &&
    (citesOf(claim).includes(undone.id) || undone.impacts.some((impact) => impact.claim === claim.id));
  const apart = [MACHINE, DEAD_ENDS, ...criteria.map(({ id }) => id)];
  const affected = [...memory.claims.values()].filter(({ id }) => !apart.includes(id)).filter(restsOnIt);
  const change = `The owner undid iteration ${iteration}${undone ? ` (${undone.id})` : ''}.`;
  const reopened = affected
    .filter(({ status }) => status === 'working')
    .map(({ id, current }) => ({ slug: id, status: 'open', current: `${change} Until then: ${clip(current, 3000)}` }));
  return recordIteration(root, {
    ...provenance,
    key: `undo/${key}`,
    title: undone?.title ?? `Iteration ${iteration}`,
    what: change,
    why: reason || 'The owner gave no reason.',
    method: "The iteration's change was reverted on the run's branch.",
    result: 'Do not redo it unless the owner asks.',
    failure: { kind: 'undone', reason },
    impacts: affected.map(({ id }) => ({ claim: id, change })),
    lessons: { abandoned: [], machine: [], withdraws: [] },
    settled: undone ? [undone.id] : [],
    criteria: criteria.map(({ id, text }) => ({ id, text, met: false, evidence: change })),
    // With no other criterion named, the fold may change the status of any claim.
    criterionIds: [],
    shelved: null,
    foldDue: true,
    fold: { claims: reopened, folded: [] },
  });
}
