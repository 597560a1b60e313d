import type { Charter, Criterion } from '../../core/charter/charter.ts';
import { appendRecord, nodeIdOf } from './append.ts';
import { type CriterionChange, criterionTitle, describeChange, setCriterion } from './criterion.ts';
import { commitFold, damageNotes, openForWriting } from './fold/commit.ts';
import { cite, revise, startDraft } from './fold/draft.ts';
import {
  type CharterVersion,
  charterHash,
  charterTitle,
  formatCharterBody,
  readCharterRecord,
} from './format/charter-record.ts';
import { type Claim, citesOf } from './format/claim.ts';
import type { Provenance } from './format/record.ts';
import { ROOT } from './layout.ts';
import { renderState } from './render.ts';
import { type Memory, newestFirst, openMemory } from './store.ts';
import { removeTemporaryFiles } from './temporary-files.ts';

export interface CharterInput extends Provenance {
  run: string;
  charter: Charter;
  key: string;
}

export interface ClaimedCriterion {
  id: string;
  met: boolean;
  /** The records that the criterion's claim cites. */
  evidence: string[];
}

const DROPPED = 'Dropped from the charter.';

/** Records this version of a run's charter and folds it into the criteria's claims, unless it is the latest already. */
export function recordCharter(root: string, input: CharterInput): { record: string; created: boolean } {
  const memory = openForWriting(root);
  const latest = latestCharter(memory, input.run);
  const same = latest?.hash === charterHash(input.charter) ? latest.record : null;
  const created = !same || same.nodeId === nodeIdFor(input);
  // An unfolded record of this text means that a crash came before its fold, so resume from it.
  const settled = same && !memory.unfolded.includes(same.id);
  const record = settled ? same.id : recordAndFold(memory, input, same?.id);
  if (created || !settled) {
    removeTemporaryFiles(root);
    renderState(root);
  }
  return { record, created };
}

/** A ticked criterion is met until its claim says otherwise. */
export function criteriaState(root: string, charter: Charter): ClaimedCriterion[] {
  const memory = openMemory(root);
  return charter.criteria.map((criterion) => {
    const claim = claimOf(memory, charter, criterion);
    if (!claim) return { id: criterion.id, met: criterion.ticked, evidence: [] };
    return { id: criterion.id, met: claim.status === 'working', evidence: citesOf(claim) };
  });
}

function recordAndFold(memory: Memory, input: CharterInput, written: string | undefined): string {
  const { run, charter, at } = input;
  const before = written ? { ...memory, records: memory.records.slice(0, memory.records.indexOf(written)) } : memory;
  const previous = latestCharter(before, run);
  const changes = charter.criteria.flatMap((criterion) => changeOf(before, charter, criterion, previous) ?? []);
  const dropped = droppedCriteria(before, charter, previous);
  const record =
    written ??
    appendRecord(memory, {
      ...input,
      nodeId: nodeIdFor(input),
      title: charterTitle(run, charter),
      parent: previous?.record.id ?? ROOT,
      body: formatCharterBody(charter, previous?.record.id),
      impacts: [
        ...changes.map((change) => ({ claim: change.id, change: describeChange(change) })),
        ...dropped.map((claim) => ({ claim, change: DROPPED })),
      ].map((impact) => ({ ...impact, isNew: !memory.claims.has(impact.claim) })),
      none: 'no criterion changes state',
    });
  const draft = startDraft(memory);
  for (const change of changes) setCriterion(draft, change, record);
  for (const id of dropped) {
    revise(draft, id, { status: 'superseded', current: DROPPED });
    cite(draft, id, record, DROPPED);
  }
  commitFold(draft, { at, folded: [record], step: { record, frontierMoved: false, mended: damageNotes(draft) } });
  return record;
}

function nodeIdFor({ run, key }: CharterInput): string {
  return nodeIdOf(`charter/${run}/${key}`);
}

function changeOf(
  memory: Memory,
  charter: Charter,
  criterion: Criterion,
  previous: CharterVersion | null,
): CriterionChange | null {
  const { id, text, ticked } = criterion;
  const claim = claimOf(memory, charter, criterion);
  const wasTicked = previous?.criteria.get(id)?.ticked ?? false;
  if (claim && claim.status !== 'superseded' && ticked === wasTicked) return null;
  if (!ticked) return { id, text, met: false, evidence: 'the charter asks for it, and nothing shows it yet.' };
  return memory.claims.has(id) ? { id, text, met: true, evidence: 'the user ticked it in the charter.' } : null;
}

/** Skips a claim that another run has since reused for its own criterion. */
function droppedCriteria(memory: Memory, charter: Charter, previous: CharterVersion | null): string[] {
  return [...(previous?.criteria ?? [])]
    .filter(([id]) => !charter.criteria.some((criterion) => criterion.id === id))
    .filter(([id, { text }]) => claimOf(memory, charter, { id, text }))
    .map(([id]) => id);
}

/** The claim with this id, unless it belongs to a criterion with other text. */
function claimOf(memory: Memory, charter: Charter, { id, text }: Pick<Criterion, 'id' | 'text'>): Claim | null {
  const claim = memory.claims.get(id);
  const title = criterionTitle(text);
  if (!claim || claim.title === title) return claim ?? null;
  const listed = (version: CharterVersion): string => criterionTitle(version.criteria.get(id)?.text ?? '');
  const versions = [...charters(memory)].filter(({ criteria }) => criteria.has(id));
  // A title found in no charter was set by the user or the Python scribe. Assume the latest charter.
  const owner = versions.find((version) => listed(version) === claim.title) ?? versions[0];
  return owner && (owner.hash === charterHash(charter) || listed(owner) === title) ? claim : null;
}

function latestCharter(memory: Memory, run: string): CharterVersion | null {
  for (const version of charters(memory)) if (version.run === run) return version;
  return null;
}

function* charters(memory: Memory): Generator<CharterVersion> {
  for (const record of newestFirst(memory.root, 'record', memory.records)) {
    const version = readCharterRecord(record);
    if (version) yield version;
  }
}
