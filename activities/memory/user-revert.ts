import { oneLine } from '../../core/text.ts';
import { appendRecord, nodeIdOf } from './append.ts';
import { describeChange, setCriterion } from './criterion.ts';
import { commitFold, damageNotes, openForWriting } from './fold/commit.ts';
import { cite, revise, startDraft } from './fold/draft.ts';
import { noteImpacts, openNewClaims } from './fold/mechanical.ts';
import { citesOf } from './format/claim.ts';
import { formatSections } from './format/prose.ts';
import type { Provenance } from './format/record.ts';
import { ROOT } from './layout.ts';
import { renderState } from './render.ts';
import { loadAll } from './store.ts';
import { removeTemporaryFiles } from './temporary-files.ts';

interface UserRevert extends Provenance {
  /** The idempotency key: a retry after a crash writes nothing twice. */
  key: string;
  iteration: number;
  /** The reverted iteration's record, and its title. */
  record: string | null;
  title: string;
  /** The criteria that it had met. */
  reopened: { id: string; text: string }[];
  criterionIds: string[];
}

const LOOK_BACK = 20;

/** Records that the user reverted an iteration, and reopens its criteria and the claims that rest on its record. */
export function recordUserRevert(root: string, input: UserRevert): string {
  const memory = openForWriting(root);
  const change = `The user reverted iteration ${input.iteration}${input.record ? ` (${input.record})` : ''}.`;
  const criteria = input.reopened.map(({ id, text }) => ({ id, text, met: false, evidence: change }));
  const criterionIds = new Set(input.criterionIds);

  // Its record may be unfolded yet, and must not be folded later as if its work still stood.
  const draft = startDraft(memory);
  const unfolded = loadAll(root, 'record', memory.unfolded).filter(({ id }) => id === input.record);
  for (const each of unfolded) {
    openNewClaims(draft, each, criterionIds);
    noteImpacts(draft, each, new Set());
  }
  const resting = [...draft.claims].filter(
    ([id, claim]) => !criterionIds.has(id) && input.record !== null && citesOf(claim).includes(input.record),
  );

  const nodeId = nodeIdOf(`user-revert/${input.key}`);
  const earlier = loadAll(root, 'record', memory.records.slice(-LOOK_BACK)).find((each) => each.nodeId === nodeId);
  const record =
    earlier?.id ??
    appendRecord(memory, {
      ...input,
      nodeId,
      parent: memory.records.at(-1) ?? ROOT,
      title: oneLine(`Reverted by the user: ${input.title}`, 200),
      body: formatSections({
        What: change,
        Why: 'The user did it by hand. No agent made or judged this edit.',
        Method: "The loop found that the iteration's change is no longer in the tree.",
        Result: 'What its record says of the code no longer holds. Do not make the same change again as it was.',
      }),
      impacts: [
        ...criteria.map((each) => ({ claim: each.id, change: describeChange(each) })),
        ...resting.map(([claim]) => ({ claim, change })),
      ].map((impact) => ({ ...impact, isNew: !memory.claims.has(impact.claim) })),
      none: 'no claim rested on it',
    });

  if (memory.unfolded.includes(record)) {
    draft.records.add(record);
    for (const each of criteria) setCriterion(draft, each, record);
    for (const [id, { status, current }] of resting) {
      revise(draft, id, { ...(status === 'working' && { status: 'open' }), current: `${change}\n\n${current}`.trim() });
      cite(draft, id, record, change);
    }
    const step = { record, frontierMoved: false, mended: damageNotes(draft) };
    commitFold(draft, { at: input.at, folded: [...unfolded.map(({ id }) => id), record], step });
  }
  removeTemporaryFiles(root);
  renderState(root);
  return record;
}
